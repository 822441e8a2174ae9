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
	"syscall"
	"time"

	"github.com/handsoff-e2e/handsoff/framework/internal/base/logs"
	"github.com/handsoff-e2e/handsoff/framework/internal/base/process"
	"github.com/handsoff-e2e/handsoff/framework/internal/base/redact"
	"github.com/handsoff-e2e/handsoff/framework/internal/cluster"
	"github.com/handsoff-e2e/handsoff/framework/internal/cluster/kube"
	"github.com/handsoff-e2e/handsoff/framework/internal/cluster/providers/local"
)

const (
	keeperVariable = "HANDSOFF_INTERNAL_KEEPER"
	// lastWords is for the answers that say why the cluster ended. A caller that misses one sees the connection close.
	lastWords = 200 * time.Millisecond
)

// Spec is what a kept cluster must have in common with the one that a run asks for.
type Spec struct {
	Protocol    int
	Version     string
	Controllers []string
	// NoControllerManager keeps a cluster from outlasting the installation of one.
	NoControllerManager bool
}

// Loan is the way into a kept cluster. It is empty if that was made for another Spec.
type Loan struct {
	Server, Token string
	CA            []byte
	Notes         []string
}

// startKeeper returns at once. The keeper's socket is open by then.
func startKeeper(dir string, spec Spec) error {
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
	cmd.Env, cmd.ExtraFiles = append(os.Environ(), keeperVariable+"="+string(order)), []*os.File{socket}
	return process.Detach(cmd)
}

type order struct {
	Dir  string
	Spec Spec
}

// TakeOver does not return in a process that was started to keep the cluster.
func TakeOver() {
	var k keeper
	if json.Unmarshal([]byte(os.Getenv(keeperVariable)), &k.order) == nil {
		k.keep()
		os.Exit(0)
	}
}

// keeper holds the control plane between runs.
type keeper struct {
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
}

func (k *keeper) keep() {
	process.TuneCollector()
	signalled, release := signal.NotifyContext(context.Background(), syscall.SIGINT, syscall.SIGTERM)
	defer release()
	k.life, k.stop = context.WithCancelCause(signalled)
	secrets := &redact.Secrets{}
	k.logs, k.up, k.down = logs.NewSet(secrets), make(chan struct{}), make(chan struct{})
	k.cluster = &local.Cluster{Version: k.Spec.Version, Controllers: k.Spec.Controllers}

	listener, err := process.InheritedListener()
	if err != nil {
		return
	}
	go k.serve(listener)
	note := func(line string) { k.loan.Notes = append(k.loan.Notes, line) }
	if err := k.bringUp(cluster.Host{Dir: k.Dir, Logs: k.logs, Secrets: secrets, Progress: func(string) {}, Note: note, Fail: k.stop}); err != nil {
		k.stop(err)
	}
	<-k.life.Done()
	// Nobody could be told of a failure here, and the next keeper starts by removing the folder.
	_ = errors.Join(k.cluster.Down(), listener.Close(), os.RemoveAll(k.Dir))
	close(k.down)
	time.Sleep(lastWords)
}

func (k *keeper) bringUp(host cluster.Host) error {
	access, err := k.cluster.Up(k.life, host)
	if err == nil {
		err = k.cluster.Ready(k.life)
	}
	if err == nil {
		k.fresh, err = k.cluster.Snapshot(k.life)
	}
	if err != nil {
		return err
	}
	k.loan.Server, k.loan.Token, k.loan.CA = access.Admin.Host, access.Admin.BearerToken, access.Admin.CAData
	if err := kube.WriteKubeconfig(filepath.Join(k.Dir, kubeconfigFile), k.loan.Server, k.loan.CA, k.loan.Token, ""); err != nil {
		return err
	}
	close(k.up)
	return nil
}

func (k *keeper) serve(listener net.Listener) {
	server := rpc.NewServer()
	err := server.RegisterName(serviceName, service{k})
	for err == nil {
		var connection net.Conn
		if connection, err = listener.Accept(); err == nil {
			go server.ServeConn(connection)
		}
	}
	k.stop(err)
}
