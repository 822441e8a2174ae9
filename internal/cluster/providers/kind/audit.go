package kind

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"path"

	"sigs.k8s.io/kind/pkg/cluster/nodes"
	"sigs.k8s.io/kind/pkg/cluster/nodeutils"

	"github.com/handsoff-e2e/handsoff/internal/cluster/audit"
	"github.com/handsoff-e2e/handsoff/internal/cluster/kube"
)

// The API server's pod mounts the folder of its certificates anyway. So no folder of this
// machine is mounted, which would fail with an engine in a virtual machine or on another host.
const (
	auditPolicyPath = "/etc/kubernetes/pki/handsoff-audit.yaml"
	auditLogPath    = "/var/log/handsoff/audit.log"
)

// A later patch replaces a list whole. So the user's own volumes stay, at the cost of the audit log, and these flags win.
var (
	volumePatch = fmt.Sprintf(`kind: ClusterConfiguration
apiServer:
  extraVolumes: [{name: handsoff, hostPath: %[1]s, mountPath: %[1]s, pathType: DirectoryOrCreate}]
`, path.Dir(auditLogPath))

	// Only in blocking mode is an event on disk before its response is sent. Rotation would lose the reader's place.
	flagPatch = fmt.Sprintf(`kind: ClusterConfiguration
apiServer:
  extraArgs: {audit-policy-file: %s, audit-log-path: %s, audit-log-mode: blocking, audit-log-maxsize: "1000000"}
`, auditPolicyPath, auditLogPath)
)

// placePolicy runs beside kind, which has no step between starting a node and running kubeadm in it.
// The policy wins that race by several seconds, and an API server that lacked it would only be restarted.
func (c *Cluster) placePolicy(ctx context.Context, want int) {
	_ = kube.Eventually(ctx, readyTimeout, func(context.Context) error { // Without the policy, create fails.
		servers, err := c.servers()
		if err != nil || len(servers) < want {
			return errors.New("not every node is there")
		}
		for _, node := range servers {
			err = errors.Join(err, nodeutils.WriteFile(node, auditPolicyPath, audit.AccountsPolicy))
		}
		return err
	})
}

func (c *Cluster) servers() ([]nodes.Node, error) {
	all, err := c.ListNodes(c.name)
	if err != nil {
		return nil, explain(err)
	}
	return nodeutils.ControlPlaneNodes(all)
}

// auditLogs returns none unless every API server keeps one, which a cluster that handsoff did not make does not.
func (c *Cluster) auditLogs(ctx context.Context) ([]audit.Log, error) {
	servers, err := c.servers()
	var logs []audit.Log
	for _, node := range servers {
		if _, err := c.output(ctx, "exec", node.String(), "test", "-f", auditLogPath); err != nil {
			return nil, context.Cause(ctx)
		}
		logs = append(logs, func(ctx context.Context, offset int64) ([]byte, error) {
			var text bytes.Buffer
			err := c.run(ctx, &text, "exec", node.String(), "tail", fmt.Sprint("--bytes=+", offset+1), auditLogPath)
			return text.Bytes(), err
		})
	}
	return logs, err
}
