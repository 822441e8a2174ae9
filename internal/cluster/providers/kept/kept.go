// Package kept provides a local cluster that outlives its run, for --keep. A process of
// its own holds it, and takes it back to its first state for each later run.
package kept

import (
	"context"
	"errors"
	"fmt"
	"net/rpc"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"al.essio.dev/pkg/shellescape"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/rest"

	"github.com/handsoff-e2e/handsoff/internal/base/cache"
	"github.com/handsoff-e2e/handsoff/internal/base/rpccall"
	"github.com/handsoff-e2e/handsoff/internal/cluster"
	"github.com/handsoff-e2e/handsoff/internal/cluster/binaries"
	"github.com/handsoff-e2e/handsoff/internal/cluster/providers/local"
)

// Name is what `handsoff clean --delete` takes for it.
const Name = "local"

// protocol goes up with any change to the service or to how the cluster is started, so that an older daemon is replaced.
const protocol = 7

const (
	socketFile     = "keeper.sock"
	kubeconfigFile = "kubeconfig"
)

// Cluster implements cluster.Provider.
type Cluster struct {
	// Version and Options are as for local.Cluster.
	Version string
	local.Options
	// CRDs are those that the run will install. Any that the last run had too stay.
	CRDs []*unstructured.Unstructured

	host   cluster.Host
	dir    string
	lock   *os.File
	daemon *rpc.Client
	// lent says that the daemon's cluster has come up.
	lent     bool
	keptCRDs []CRD
}

// Up takes the kept cluster, or starts one if there is none of the kind.
func (c *Cluster) Up(ctx context.Context, host cluster.Host) (access cluster.Access, err error) {
	c.host = host
	set, err := binaries.Finder{Version: c.Version, Progress: host.Progress, Log: host.Logs.Open("handsoff")}.Find(ctx)
	if err != nil {
		return access, err
	}
	if err := c.acquire(); err != nil {
		return access, err
	}
	spec := Spec{Protocol: protocol, Dir: c.dir, Version: set.Version, Options: c.Options, NoControllerManager: set.ControllerManager == ""}
	loan, err := c.borrow(ctx, spec)
	if err == nil && loan.Server != "" {
		host.Progress("cluster  using the kept one, taken back to its first state")
	} else if loan, err = c.replace(ctx, spec); err != nil {
		return access, err
	}
	c.lent, c.keptCRDs = true, loan.CRDs
	ended := c.daemon.Go(serviceName+".Watch", rpccall.None(false), new(rpccall.None), nil).Done
	// After Down this comes too late to matter.
	go func() { host.Fail(fmt.Errorf("the kept cluster ended: %w", (<-ended).Error)) }()

	host.Secrets.Add(loan.Token)
	for _, note := range loan.Notes {
		host.Note(note)
	}
	admin := &rest.Config{Host: loan.Server, BearerToken: loan.Token, QPS: -1, TLSClientConfig: rest.TLSClientConfig{CAData: loan.CA}}
	access = c.Access(set, c.dir, admin)
	access.Description = "kept " + access.Description
	access.CRDKeeper, access.Clock = c, clock{c, loan.Processes}
	return access, nil
}

func (c *Cluster) replace(ctx context.Context, spec Spec) (loan Loan, err error) {
	if err := context.Cause(ctx); err != nil {
		return loan, err
	}
	if err := c.stop(ctx); err != nil {
		return loan, err
	}
	if err := startDaemon(spec); err != nil {
		return loan, fmt.Errorf("starting the cluster's daemon: %w", err)
	}
	if loan, err = c.borrow(ctx, spec); err != nil {
		return loan, errors.Join(err, c.stop(context.WithoutCancel(ctx)))
	}
	return loan, nil
}

// Ready has nothing to wait for, as the daemon has.
func (*Cluster) Ready(context.Context) error { return nil }

// Dump adds the control plane's logs, which reach back to its start.
func (c *Cluster) Dump(ctx context.Context) error {
	if !c.lent {
		return nil
	}
	dir := filepath.Join(c.host.Dir, "kept-logs")
	if _, err := rpccall.Do[rpccall.None](ctx, c.daemon, serviceName+".PublishLogs", dir); err != nil {
		// It has ended, and the run has been told why.
		c.lent = false
		return nil
	}
	files, err := filepath.Glob(filepath.Join(dir, "*.log"))
	for _, file := range files {
		text, readErr := os.ReadFile(file)
		_, _ = c.host.Logs.Open(strings.TrimSuffix(filepath.Base(file), ".log")).Write(text) // It cannot fail.
		err = errors.Join(err, readErr)
	}
	return err
}

// Down leaves the cluster with the run's objects in it, and says how to reach it.
func (c *Cluster) Down() error {
	if c.lent {
		c.host.Note(fmt.Sprintf("the cluster is kept\nreach it:   %s\nrun again:  with --keep, which first empties it\ndelete it:  handsoff clean --delete %s",
			shellescape.QuoteCommand([]string{"kubectl", "--kubeconfig", filepath.Join(c.dir, kubeconfigFile), "get", "namespaces"}), Name))
	}
	c.hangUp()
	if c.lock == nil {
		return nil
	}
	return c.lock.Close()
}

// Delete stops the kept cluster, and reports whether there was one.
func Delete(ctx context.Context) (found bool, err error) {
	c := &Cluster{}
	defer func() { err = errors.Join(err, c.Down()) }()
	if err := c.acquire(); err != nil {
		return false, err
	}
	found = c.dial() == nil
	return found, errors.Join(c.stop(ctx), os.RemoveAll(c.dir))
}

func (c *Cluster) acquire() (err error) {
	if c.dir, err = cache.Dir(Name); err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(c.dir), 0o755); err != nil {
		return fmt.Errorf("making the cache: %w", err)
	}
	if c.lock, err = os.OpenFile(c.dir+".lock", os.O_CREATE|os.O_RDWR, 0o600); err != nil {
		return err
	}
	if err := syscall.Flock(int(c.lock.Fd()), syscall.LOCK_EX|syscall.LOCK_NB); err != nil {
		return fmt.Errorf("another run is using the kept cluster; wait for it, or run without --keep: %w", err)
	}
	return nil
}

func (c *Cluster) dial() (err error) {
	c.daemon, err = rpc.Dial("unix", filepath.Join(c.dir, socketFile))
	return err
}

func (c *Cluster) borrow(ctx context.Context, spec Spec) (Loan, error) {
	if err := c.dial(); err != nil {
		return Loan{}, err
	}
	request := Request{Spec: spec}
	for _, manifest := range c.CRDs {
		request.CRDs = append(request.CRDs, identify(manifest))
	}
	return rpccall.Do[Loan](ctx, c.daemon, serviceName+".Borrow", request)
}

func (c *Cluster) stop(ctx context.Context) error {
	if c.daemon != nil {
		_, _ = rpccall.Do[rpccall.None](ctx, c.daemon, serviceName+".Stop", rpccall.None(false)) // One that does not answer has ended by itself.
	}
	c.hangUp()
	return context.Cause(ctx)
}

func (c *Cluster) hangUp() {
	if c.daemon != nil {
		_ = c.daemon.Close() // The daemon may have been first.
		c.daemon = nil
	}
}
