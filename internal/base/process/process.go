// Package process runs programs so that neither they nor their children outlive the run.
package process

import (
	"context"
	"net"
	"os/exec"
	"runtime"
	"syscall"
	"time"
)

// Process is a running program, in a process group of its own.
type Process struct {
	cmd  *exec.Cmd
	done chan struct{}
	err  error
}

// outputDelay bounds the wait for output that a child of the program still holds open.
const outputDelay = 250 * time.Millisecond

// Start runs the command.
func Start(cmd *exec.Cmd) (*Process, error) {
	p := &Process{cmd: cmd, done: make(chan struct{})}
	cmd.SysProcAttr, cmd.WaitDelay = attributes(), outputDelay
	started := make(chan error)
	go func() {
		// The parent-death signal comes when the starting thread ends, so that thread must stay.
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		err := cmd.Start()
		if started <- err; err != nil {
			return
		}
		p.err = cmd.Wait()
		_ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) // The group may be empty already.
		close(p.done)
	}()
	return p, <-started
}

// Run runs the command to its end, or kills it when ctx ends.
func Run(ctx context.Context, cmd *exec.Cmd) error {
	p, err := Start(cmd)
	if err != nil {
		return err
	}
	select {
	case <-p.done:
		if cmd.ProcessState.Success() {
			return nil
		}
		return p.err
	case <-ctx.Done():
		p.Kill()
		return context.Cause(ctx)
	}
}

// ID is the program's.
func (p *Process) ID() ID { return ID(p.cmd.Process.Pid) }

// Done is closed once the program has ended, and its group has been killed.
func (p *Process) Done() <-chan struct{} { return p.done }

// Outcome says how the program ended, such as "exit status 1". Call it after Done.
func (p *Process) Outcome() string { return p.cmd.ProcessState.String() }

// Kill returns once the program has ended.
func (p *Process) Kill() {
	_ = p.cmd.Process.Kill() // It may have ended already.
	<-p.done
}

// FreePort returns a loopback port that was free a moment ago.
func FreePort() (string, error) {
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	if err != nil {
		return "", err
	}
	_, port, _ := net.SplitHostPort(listener.Addr().String())
	return port, listener.Close()
}
