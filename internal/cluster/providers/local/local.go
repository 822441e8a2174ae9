// Package local provides a real control plane as plain processes: no container engine, and no node but a simulated one.
package local

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"go.etcd.io/etcd/server/v3/embed"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"

	"github.com/handsoff-e2e/handsoff/internal/base/process"
	"github.com/handsoff-e2e/handsoff/internal/cluster"
	"github.com/handsoff-e2e/handsoff/internal/cluster/audit"
	"github.com/handsoff-e2e/handsoff/internal/cluster/binaries"
	"github.com/handsoff-e2e/handsoff/internal/cluster/node"
)

// startTimeout is generous, since a loaded machine makes a run longer and must not make it fail.
const startTimeout = 3 * time.Minute

// auditFile is the audit log's name in the host's folder.
const auditFile = "audit.log"

// Options says what runs beside the API server and the controllers that every cluster needs.
type Options struct {
	// SimulatedNode also brings the WorkloadControllers.
	SimulatedNode bool
	// Controllers are more of kube-controller-manager's.
	Controllers []string
	// Without names controllers to leave out, or parts of the node.
	Without []string
	// Agents do the part of the programs in the node's pods.
	Agents []node.Agent
}

// Access describes a cluster with these options, whose files are in dir. It leaves out the clock.
func (o Options) Access(set binaries.Set, dir string, admin *rest.Config) cluster.Access {
	what := "local cluster"
	if o.SimulatedNode {
		what += " with a simulated node"
	}
	return cluster.Access{
		Admin: admin, Description: what + ", Kubernetes v" + set.Version, Version: "v" + set.Version, SimulatedNode: o.SimulatedNode,
		AuditLogs: []audit.Log{audit.File(filepath.Join(dir, auditFile))}, NoControllerManager: set.ControllerManager == "",
	}
}

// Cluster implements cluster.Provider.
type Cluster struct {
	// Version is such as "1.34", or empty for the default.
	Version string
	Options
	// NoAggregatedRoles says that the operator needs no role that a controller must first fill.
	NoAggregatedRoles bool
	// Clock is for use after Up.
	Clock Clock

	host     cluster.Host
	set      binaries.Set
	ca       []byte
	tokens   map[string]string // by user
	admin    *rest.Config
	client   *kubernetes.Clientset
	etcd     *embed.Etcd
	programs []*process.Process
	stopNode context.CancelFunc
	stopping atomic.Bool
}

// Up starts etcd, the API server and the node.
func (c *Cluster) Up(ctx context.Context, host cluster.Host) (access cluster.Access, err error) {
	c.host = host
	finder := binaries.Finder{Version: c.Version, Progress: host.Progress, Log: host.Logs.Open("handsoff")}
	if c.set, err = finder.Find(ctx); err != nil {
		return access, err
	}
	if c.set.ControllerManager == "" && len(c.Controllers) > 0 {
		return access, fmt.Errorf("the profile asks for the controllers %s, and there is no kube-controller-manager beside %s: %s",
			strings.Join(c.Controllers, ", "), c.set.APIServer, c.set.Incomplete)
	}
	if err := c.writeCredentials(); err != nil {
		return access, err
	}
	etcd, err := c.startEtcd(ctx)
	if err != nil {
		return access, err
	}
	roles := c.cachedRoles()
	if err := c.Restore(ctx, roles); err != nil {
		return access, err
	}
	if err = c.startAPIServer(ctx, etcd); err == nil && roles == nil {
		err = c.cacheRoles(ctx)
	}
	if err == nil && c.SimulatedNode {
		err = c.startNode(ctx)
	}
	if err != nil {
		return access, err
	}

	access = c.Access(c.set, host.Dir, c.admin)
	access.Clock = &c.Clock
	if access.NoControllerManager {
		host.Note("these binaries have no kube-controller-manager, so nothing is garbage collected, " +
			"deleted namespaces stay Terminating, and a check that needs it is skipped: " + c.set.Incomplete)
	}
	if access.NoControllerManager && c.SimulatedNode {
		host.Note("with no kube-controller-manager, the simulated node runs only the pods that are made directly: " +
			"a Deployment, StatefulSet, DaemonSet or Job gets none, claims stay Pending, and Services get no endpoints")
	}
	return access, nil
}

// Dump has nothing to add, as the programs write to the host's logs.
func (*Cluster) Dump(context.Context) error { return nil }

// Down kills the programs, as their data is of no further use and a clean stop waits for every watch.
func (c *Cluster) Down() error {
	c.stopping.Store(true)
	if c.stopNode != nil {
		c.stopNode()
	}
	for _, program := range slices.Backward(c.programs) {
		program.Kill()
	}
	if c.etcd != nil {
		c.etcd.Close()
	}
	return nil
}

func (c *Cluster) path(name string) string { return filepath.Join(c.host.Dir, name) }

// start gives a program another name, from which it takes its user agent.
func (c *Cluster) start(name, path string, args ...string) (*process.Process, error) {
	cmd := exec.Command(path, args...)
	cmd.Args[0] = name
	cmd.Dir = c.host.Dir
	// Collecting less often saves about a sixth of their CPU time.
	cmd.Env = []string{"GOGC=300", "GOMEMLIMIT=2GiB", "PATH=" + os.Getenv("PATH")}
	cmd.Stdout = c.host.Logs.Open(filepath.Base(path))
	cmd.Stderr = cmd.Stdout
	program, err := process.Start(cmd)
	if err != nil {
		return nil, fmt.Errorf("starting %s: %w%s", filepath.Base(path), err, c.cacheAdvice(path))
	}
	c.programs = append(c.programs, program)
	return program, nil
}

// failOnExit ends the run if the program ends before Down.
func (c *Cluster) failOnExit(path string, program *process.Process) {
	<-program.Done()
	if !c.stopping.Load() {
		c.host.Fail(c.exitError(path, program))
	}
}

func (c *Cluster) exitError(path string, program *process.Process) error {
	name := filepath.Base(path)
	return fmt.Errorf("%s ended (%s); its log ends:\n%s%s", name, program.Outcome(), c.host.Logs.Open(name).Tail(), c.cacheAdvice(path))
}

// cacheAdvice is for damage that a program does not show when it is asked for its version.
func (c *Cluster) cacheAdvice(program string) string {
	if !c.set.Cached {
		return ""
	}
	return "\nif the program is damaged, remove " + filepath.Dir(program) + " to have it installed again"
}
