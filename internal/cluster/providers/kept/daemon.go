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

	"github.com/handsoff-e2e/handsoff/internal/base/process"
	"github.com/handsoff-e2e/handsoff/internal/cluster"
	"github.com/handsoff-e2e/handsoff/internal/cluster/kube"
	"github.com/handsoff-e2e/handsoff/internal/cluster/providers/local"
)

const (
	daemonVariable = "HANDSOFF_INTERNAL_KEEPER"
	// exitDelay is for the answers that say why the cluster ended. A caller that misses one sees the connection close.
	exitDelay = 200 * time.Millisecond
)

// Spec is what a kept cluster must have in common with the one that a run asks for.
type Spec struct {
	Protocol int
	Dir      string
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
func startDaemon(spec Spec) error {
	if err := errors.Join(os.RemoveAll(spec.Dir), os.Mkdir(spec.Dir, 0o700)); err != nil {
		return err
	}
	socket, err := process.Listen(filepath.Join(spec.Dir, socketFile))
	if err != nil {
		return fmt.Errorf("%w; if that path is too long for a socket, set HANDSOFF_CACHE to a shorter one", err)
	}
	defer socket.Close()
	self, err := os.Executable()
	if err != nil {
		return err
	}
	text, _ := json.Marshal(spec) // It holds only plain values.
	cmd := exec.Command(self, os.Args[1:]...)
	cmd.Env, cmd.ExtraFiles = append(os.Environ(), daemonVariable+"="+string(text)), []*os.File{socket}
	return process.Detach(cmd)
}

// TakeOver does not return in a process that was started to keep the cluster.
func TakeOver() {
	var d daemon
	if json.Unmarshal([]byte(os.Getenv(daemonVariable)), &d.Spec) == nil {
		d.keep()
		os.Exit(0)
	}
}

// daemon holds the control plane between runs.
type daemon struct {
	Spec
	life context.Context
	stop context.CancelCauseFunc
	host cluster.Host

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
	d.up, d.down, d.crds = make(chan struct{}), make(chan struct{}), map[CRD]local.Snapshot{}
	d.host = cluster.QuietHost(d.Dir)
	d.host.Fail = d.stop
	d.host.Note = func(line string) { d.loan.Notes = append(d.loan.Notes, line) }
	d.cluster = &local.Cluster{Version: d.Version, Options: d.Options}

	listener, err := process.InheritedListener()
	if err != nil {
		return
	}
	go d.serve(listener)
	if err := d.bringUp(); err != nil {
		d.stop(err)
	}
	<-d.life.Done()
	// Nobody could be told of a failure here, and the next daemon starts by removing the folder.
	_ = errors.Join(d.cluster.Down(), listener.Close(), os.RemoveAll(d.Dir))
	close(d.down)
	time.Sleep(exitDelay)
}

func (d *daemon) bringUp() error {
	access, err := d.cluster.Up(d.life, d.host)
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
	err := server.RegisterName(serviceName, d)
	for err == nil {
		var connection net.Conn
		if connection, err = listener.Accept(); err == nil {
			go server.ServeConn(connection)
		}
	}
	d.stop(err)
}
