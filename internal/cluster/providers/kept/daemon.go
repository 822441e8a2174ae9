package kept

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/rpc"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"sync"
	"syscall"
	"time"

	"github.com/handsoff-e2e/handsoff/internal/base/logs"
	"github.com/handsoff-e2e/handsoff/internal/base/process"
	"github.com/handsoff-e2e/handsoff/internal/base/redact"
	"github.com/handsoff-e2e/handsoff/internal/cluster"
	"github.com/handsoff-e2e/handsoff/internal/cluster/kube"
	"github.com/handsoff-e2e/handsoff/internal/cluster/providers/local"
)

const (
	daemonVariable = "HANDSOFF_INTERNAL_KEEPER"
	// lastWords is for the answers that say why the cluster ended. A caller that misses one sees the connection close.
	lastWords = 200 * time.Millisecond
)

// Spec is what a kept cluster must have in common with the one that a run asks for.
type Spec struct {
	Protocol int
	Version  string
	Options  local.Options
	// NoControllerManager keeps a cluster from outlasting the installation of one.
	NoControllerManager bool
}

// Request is what a run asks of the daemon. One of an earlier release cannot decode it, and so is replaced.
type Request struct {
	Spec Spec
	CRDs []CRD
}

// Loan is the way into a kept cluster. It is empty if that was made for another Spec.
type Loan struct {
	Server, Token string
	CA            []byte
	Notes         []string
	Processes     []process.ID
	// CRDs are those of the Request that the cluster has already.
	CRDs []CRD
}

// startDaemon returns at once. The daemon's socket is open by then.
func startDaemon(dir string, spec Spec) error {
	if err := errors.Join(os.RemoveAll(dir), os.Mkdir(dir, 0o700)); err != nil {
		return err
	}
	socket, err := process.Listen(filepath.Join(dir, socketFile))
	if err != nil {
		return fmt.Errorf("%w; if that path is too long for a socket, set HANDSOFF_CACHE to a shorter one", err)
	}
	defer socket.Close()
	self, err := os.Executable()
	if err != nil {
		return err
	}
	order, _ := json.Marshal(order{dir, spec}) // It holds only plain values.
	cmd := exec.Command(self, os.Args[1:]...)
	cmd.Env, cmd.ExtraFiles = append(os.Environ(), daemonVariable+"="+string(order)), []*os.File{socket}
	return process.Detach(cmd)
}

type order struct {
	Dir  string
	Spec Spec
}

// TakeOver does not return in a process that was started to keep the cluster.
func TakeOver() {
	var d daemon
	if json.Unmarshal([]byte(os.Getenv(daemonVariable)), &d.order) == nil {
		d.keep()
		os.Exit(0)
	}
}

// daemon holds the control plane between runs.
type daemon struct {
	order
	life context.Context
	stop context.CancelCauseFunc
	logs *logs.Set

	cluster *local.Cluster
	// up is closed once the next two are set.
	up    chan struct{}
	loan  Loan
	fresh local.Snapshot
	// down is closed once nothing is left but this process.
	down chan struct{}

	mu   sync.Mutex
	crds map[CRD]local.Snapshot
}

func (d *daemon) keep() {
	process.TuneCollector()
	signalled, release := signal.NotifyContext(context.Background(), syscall.SIGINT, syscall.SIGTERM)
	defer release()
	d.life, d.stop = context.WithCancelCause(signalled)
	secrets := &redact.Secrets{}
	d.logs, d.up, d.down = logs.NewSet(secrets), make(chan struct{}), make(chan struct{})
	d.crds = map[CRD]local.Snapshot{}
	d.cluster = &local.Cluster{Version: d.Spec.Version, Options: d.Spec.Options}

	listener, err := process.InheritedListener()
	if err != nil {
		return
	}
	go d.serve(listener)
	note := func(line string) { d.loan.Notes = append(d.loan.Notes, line) }
	if err := d.bringUp(cluster.Host{Dir: d.Dir, Logs: d.logs, Secrets: secrets, Progress: func(string) {}, Note: note, Fail: d.stop}); err != nil {
		d.stop(err)
	}
	<-d.life.Done()
	// Nobody could be told of a failure here, and the next daemon starts by removing the folder.
	_ = errors.Join(d.cluster.Down(), listener.Close(), os.RemoveAll(d.Dir))
	close(d.down)
	time.Sleep(lastWords)
}

func (d *daemon) bringUp(host cluster.Host) error {
	access, err := d.cluster.Up(d.life, host)
	if err == nil {
		err = d.cluster.Ready(d.life)
	}
	if err == nil {
		d.fresh, err = d.cluster.Snapshot(d.life)
	}
	if err != nil {
		return err
	}
	d.loan.Server, d.loan.Token, d.loan.CA = access.Admin.Host, access.Admin.BearerToken, access.Admin.CAData
	d.loan.Processes = d.cluster.Clock.Processes()
	if err := kube.WriteKubeconfig(filepath.Join(d.Dir, kubeconfigFile), d.loan.Server, d.loan.CA, d.loan.Token, ""); err != nil {
		return err
	}
	close(d.up)
	return nil
}

func (d *daemon) serve(listener net.Listener) {
	server := rpc.NewServer()
	err := server.RegisterName(serviceName, service{d})
	for err == nil {
		var connection net.Conn
		if connection, err = listener.Accept(); err == nil {
			go server.ServeConn(connection)
		}
	}
	d.stop(err)
}
