package local

import (
	"context"
	"log"

	"k8s.io/client-go/rest"

	"github.com/handsoff-e2e/handsoff/internal/cluster/node"
)

// WorkloadControllers run beside a simulated node. Those that watch over a node's health do not, so it needs no heartbeat.
var WorkloadControllers = []string{
	"deployment", "replicaset", "replicationcontroller", "statefulset", "daemonset", "job", "cronjob", "ttl-after-finished", "disruption",
	"endpoint", "endpointslice", "endpointslicemirroring", "persistentvolume-binder", "ephemeral-volume",
}

// startNode starts a simulation that lasts until Down.
func (c *Cluster) startNode(ctx context.Context) error {
	life, stop := context.WithCancel(context.WithoutCancel(ctx))
	c.stopNode = stop
	// While it starts, it also ends with ctx.
	defer context.AfterFunc(ctx, stop)()

	client := rest.CopyConfig(c.admin)
	client.BearerToken = c.tokens[nodeUser]
	return node.Start(life, node.Config{
		Client: client, Version: "v" + c.set.Version, Without: c.Without, Agents: c.Agents, Now: c.Clock.now,
		Log: log.New(c.host.Logs.Open("node"), "", log.LstdFlags),
	})
}
