package process

import (
	"errors"
	"net"
	"os"
	"os/exec"
	"sync"
	"syscall"
)

// detached holds the pids of the programs that are meant to outlive this one.
var detached sync.Map

// Detach starts a program that outlives the run, because the user has asked for that.
func Detach(cmd *exec.Cmd) error {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if err := cmd.Start(); err != nil {
		return err
	}
	detached.Store(cmd.Process.Pid, true)
	return cmd.Process.Release()
}

// Listen opens a socket for a child to serve, so that no caller has to wait for that to start.
func Listen(path string) (*os.File, error) {
	listener, err := net.ListenUnix("unix", &net.UnixAddr{Name: path, Net: "unix"})
	if err != nil {
		return nil, err
	}
	listener.SetUnlinkOnClose(false)
	defer listener.Close()
	return listener.File()
}

// ListenerFD is where a child finds that socket, as the first of its extra files.
const ListenerFD = 3

// InheritedListener is the child's side of Listen.
func InheritedListener() (net.Listener, error) {
	socket := os.NewFile(ListenerFD, "inherited socket")
	listener, err := net.FileListener(socket)
	return listener, errors.Join(err, socket.Close())
}
