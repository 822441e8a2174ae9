package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"time"

	"k8s.io/client-go/tools/clientcmd"

	"github.com/handsoff-e2e/handsoff/internal/cluster"
	"github.com/handsoff-e2e/handsoff/internal/cluster/kube"
	"github.com/handsoff-e2e/handsoff/internal/cluster/providers/local"
)

const (
	serveCommand = "serve-standin"
	// launchedFile keeps the server running for as long as it exists.
	launchedFile = "launched"
	adminFile    = "admin.kubeconfig"
	serverLog    = "server.log"
	pollInterval = 50 * time.Millisecond
)

func update(in invocation) error {
	if in.yes {
		if err := os.WriteFile(in.path(launchedFile), nil, 0o600); err != nil {
			return err
		}
	}
	if err := in.fault(); err != nil || !in.yes || !in.createKubeconfig {
		return err
	}
	return export(in)
}

// export starts the control plane, so that the tests of earlier steps need none.
func export(in invocation) error {
	if !exists(in.path(launchedFile)) {
		return errors.New("cannot find CA certificate")
	}
	if err := in.fault(); err != nil {
		return err
	}
	if !exists(in.path(adminFile)) {
		if err := in.startServer(); err != nil {
			return err
		}
	}
	config, err := clientcmd.LoadFromFile(in.path(adminFile))
	if err != nil {
		return err
	}
	config.Contexts[in.name], config.CurrentContext = config.Contexts[config.CurrentContext], in.name
	if in.kubeconfig == "" {
		in.kubeconfig = clientcmd.NewDefaultPathOptions().GetDefaultFilename()
	}
	return clientcmd.WriteToFile(*config, in.kubeconfig)
}

// startServer leaves a process behind in a session of its own, as a cloud's machines outlive kops.
func (in invocation) startServer() error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	// The server inherits the lock on its log, and so holds it until it has ended.
	log, err := in.lockServerLog()
	if err != nil {
		return err
	}
	defer log.Close()
	server := exec.Command(self, serveCommand)
	server.Dir, server.Stdout, server.Stderr, server.SysProcAttr = in.path(""), log, log, &syscall.SysProcAttr{Setsid: true}
	if err := server.Start(); err != nil {
		return err
	}
	ended := make(chan error)
	go func() { ended <- server.Wait() }()
	for !exists(in.path(adminFile)) {
		select {
		case <-ended:
			said, _ := os.ReadFile(in.path(serverLog)) // It only adds to the message.
			return fmt.Errorf("the stand-in's control plane did not start: %s", said)
		case <-time.After(pollInterval):
		}
	}
	return nil
}

func (in invocation) stopServer() error {
	if err := os.RemoveAll(in.path(launchedFile)); err != nil {
		return err
	}
	log, err := in.lockServerLog()
	if err != nil {
		return err
	}
	return log.Close()
}

func (in invocation) lockServerLog() (*os.File, error) {
	log, err := os.OpenFile(in.path(serverLog), os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600)
	if err != nil {
		return nil, err
	}
	return log, syscall.Flock(int(log.Fd()), syscall.LOCK_EX)
}

// serve runs a control plane in the working folder.
func serve() (err error) {
	ctx, stop := context.WithCancelCause(context.Background())
	defer stop(nil)
	go func() {
		for exists(launchedFile) {
			time.Sleep(pollInterval)
		}
		stop(nil)
	}()

	provider := &local.Cluster{}
	defer func() { err = errors.Join(err, provider.Down()) }()
	// This path is short enough for etcd's sockets, however deep the store lies.
	host := cluster.QuietHost(filepath.Join("/proc", fmt.Sprint(os.Getpid()), "cwd"))
	host.Fail = stop
	access, err := provider.Up(ctx, host)
	if err != nil {
		return err
	}
	if err := provider.Ready(ctx); err != nil {
		return err
	}
	if err := kube.WriteKubeconfig(adminFile+".new", access.Admin.Host, access.Admin.CAData, access.Admin.BearerToken, ""); err != nil {
		return err
	}
	if err := os.Rename(adminFile+".new", adminFile); err != nil {
		return err
	}
	<-ctx.Done()
	return context.Cause(ctx)
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
