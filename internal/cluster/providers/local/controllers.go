package local

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/handsoff-e2e/handsoff/internal/cluster/kube"
	"github.com/handsoff-e2e/handsoff/internal/cluster/node"
)

// baseControllers are those without which the API misbehaves. These names work in every version.
var baseControllers = []string{
	"namespace", "serviceaccount", "serviceaccount-token", "garbagecollector", "clusterrole-aggregation",
	"root-ca-cert-publisher", "pvc-protection", "pv-protection",
}

// controllers is kube-controller-manager's flag, where the first mention of a controller decides, under any of its names.
func (c *Cluster) controllers() []string {
	var off, workload []string
	for _, name := range c.Without {
		if !slices.Contains(node.Parts, name) {
			off = append(off, "-"+name)
		}
	}
	if c.SimulatedNode {
		workload = WorkloadControllers
	}
	return slices.Concat(c.Controllers, off, baseControllers, workload)
}

func (c *Cluster) startControllerManager() error {
	kubeconfig := c.path("controller-manager.kubeconfig")
	if err := kube.WriteKubeconfig(kubeconfig, c.admin.Host, c.ca, c.tokens[controllerUser], ""); err != nil {
		return err
	}
	name := c.set.ControllerManager
	if len(c.Without) > 0 {
		// The operator may be a kube-controller-manager too, and managedFields must tell the two apart.
		name = "cluster-controller-manager"
	}
	program, err := c.start(name, c.set.ControllerManager,
		"--kubeconfig="+kubeconfig, "--secure-port=0", "--leader-elect=false",
		"--controllers="+strings.Join(c.controllers(), ","),
		"--root-ca-file="+c.path("ca.crt"), "--kube-api-qps=10000", "--kube-api-burst=10000",
		"--service-account-private-key-file="+c.path("signing.key"),
		"--flex-volume-plugin-dir="+c.path("volume-plugins"),
	)
	if err == nil {
		c.Clock.addControllers(program.ID())
		go c.failOnExit(c.set.ControllerManager, program)
	}
	return err
}

// Ready waits for the built-in roles, and starts the controllers. It waits for those only if the profile relies on them.
func (c *Cluster) Ready(ctx context.Context) error {
	if err := c.await(ctx, "/readyz"); err != nil || c.set.ControllerManager == "" {
		return err
	}
	reliedOn := c.SimulatedNode || len(c.Controllers) > 0 || !c.NoAggregatedRoles
	fillsRoles := !slices.ContainsFunc(c.Without, func(name string) bool { return strings.HasPrefix(name, "clusterrole-aggregation") })
	if err := c.startControllerManager(); err != nil || !reliedOn || !fillsRoles {
		return err
	}
	err := kube.Eventually(ctx, startTimeout, func(ctx context.Context) error {
		role, err := c.client.RbacV1().ClusterRoles().Get(ctx, "admin", metav1.GetOptions{})
		if err != nil {
			return err
		}
		for _, rule := range role.Rules {
			// This rule reaches admin last, by way of view and edit.
			if slices.Contains(rule.Resources, "pods/log") {
				return nil
			}
		}
		return errors.New("the aggregated roles are still empty")
	})
	if err != nil {
		return fmt.Errorf("the controller manager did not become ready: %w", err)
	}
	return nil
}
