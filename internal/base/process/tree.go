package process

import (
	"cmp"
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"syscall"
	"time"
)

// Tree is a program and every process that descends from it, whichever group or session that moves to.
// A supervisor holds them, and kills them all if this process ends, even by SIGKILL.
type Tree struct {
	supervisor *exec.Cmd
	// lifeline is the supervisor's standard input. Its closing is the order to kill.
	lifeline io.WriteCloser
	exits    chan Exit
	done     chan struct{}
	exit     Exit
}

// Exit is how a process ended.
type Exit struct {
	// Status reads like "exit status 1" or "signal: killed".
	Status string
	Failed bool
}

// launch is all that a supervisor is told.
type launch struct {
	Path      string
	Args, Env []string
	Dir       string
	Namespace Namespace
}

// report comes from the supervisor. The first says whether the program started.
type report struct {
	Error string
	// NoMounts says that the Error is the refusal of a mount.
	NoMounts bool
	Exit     Exit
	// Last marks the end of the whole tree.
	Last bool
}

// treeOutputDelay is used up only by a process that could not be killed.
const treeOutputDelay = 5 * time.Second

// StartTree runs the command's program with its arguments, variables, folder and output.
//
// A program that exits 0 may leave the work to processes in the background, and the tree lasts as long as they do.
// One that fails takes them with it.
func StartTree(cmd *exec.Cmd) (*Tree, error) { return Namespace{}.Start(cmd) }

// Start is StartTree in the namespace.
func (n Namespace) Start(cmd *exec.Cmd) (*Tree, error) {
	t := &Tree{exits: make(chan Exit, 1), done: make(chan struct{})}
	reports, err := t.startSupervisor(cmd, len(n.Mounts) > 0)
	if err != nil && len(n.Mounts) > 0 {
		return nil, fmt.Errorf("%w: %w", ErrNoMounts, cmp.Or(errors.Unwrap(err), err))
	} else if err != nil {
		return nil, fmt.Errorf("starting a supervisor for %s: %w", cmd.Path, err)
	}
	decoder := gob.NewDecoder(reports)
	var first report
	err = gob.NewEncoder(t.lifeline).Encode(launch{Path: cmd.Path, Args: cmd.Args, Env: cmd.Environ(), Dir: cmd.Dir, Namespace: n})
	if err == nil {
		err = decoder.Decode(&first)
	}
	go func() {
		defer close(t.done)
		defer reports.Close()
		t.follow(decoder)
	}()
	if err == nil && first.Error == "" {
		return t, nil
	}
	t.Stop(0)
	switch {
	case err != nil:
		return nil, fmt.Errorf("starting %s: %s", cmd.Path, t.exit.Status)
	case first.NoMounts:
		return nil, fmt.Errorf("%w: %s", ErrNoMounts, first.Error)
	}
	return nil, errors.New(first.Error)
}

// startSupervisor returns the pipe that carries its reports.
func (t *Tree) startSupervisor(cmd *exec.Cmd, ownMounts bool) (*os.File, error) {
	self, err := executable()
	if err != nil {
		return nil, err
	}
	reports, reportsEnd, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer reportsEnd.Close()
	t.supervisor = &exec.Cmd{
		Path: self, Args: []string{supervisorName},
		Stdout: cmd.Stdout, Stderr: cmd.Stderr, WaitDelay: treeOutputDelay,
		ExtraFiles: []*os.File{reportsEnd},
		// A signal to its owner's group must not reach it.
		SysProcAttr: &syscall.SysProcAttr{Setpgid: true},
	}
	if ownMounts {
		unshareMounts(t.supervisor.SysProcAttr)
	}
	if t.lifeline, err = t.supervisor.StdinPipe(); err == nil {
		err = t.supervisor.Start()
	}
	if err != nil {
		_ = reports.Close() // Nothing was read from it.
	}
	return reports, err
}

func (t *Tree) follow(reports *gob.Decoder) {
	for {
		var next report
		if err := reports.Decode(&next); err != nil {
			_ = t.supervisor.Wait() // Its state tells all.
			t.exit = Exit{Status: "its supervisor ended with " + t.supervisor.ProcessState.String(), Failed: true}
			return
		}
		if next.Last {
			_ = t.supervisor.Wait() // This is for the rest of the output.
			t.exit = next.Exit
			return
		}
		select {
		case t.exits <- next.Exit:
		default:
		}
	}
}

// RunTree runs the command until its program exits or ctx ends, and then kills what is left of its tree.
func RunTree(ctx context.Context, cmd *exec.Cmd) error {
	t, err := StartTree(cmd)
	if err != nil {
		return err
	}
	defer t.Stop(0)
	select {
	case <-ctx.Done():
		return context.Cause(ctx)
	case <-t.exits:
		return nil
	case <-t.done:
	}
	// The program's own success comes first, so a failure after it was in the background.
	if t.exit.Failed && len(t.exits) == 0 {
		return errors.New(t.exit.Status)
	}
	return nil
}

// Exits tells of the program's exit with status 0, and then of the ends of those that it left behind.
// While one has not been received, later ones are dropped.
func (t *Tree) Exits() <-chan Exit { return t.exits }

// Supervisor is the ancestor of all its processes.
func (t *Tree) Supervisor() ID { return ID(t.supervisor.Process.Pid) }

// Done is closed once no process is left.
func (t *Tree) Done() <-chan struct{} { return t.done }

// Exit is the program's failure, or else the last failure in the background, or else a success. Call it after Done.
func (t *Tree) Exit() Exit { return t.exit }

// Stop sends every process SIGTERM, kills those that are left once grace has passed, and returns when they are gone.
func (t *Tree) Stop(grace time.Duration) {
	if grace > 0 {
		_ = t.supervisor.Process.Signal(terminate) // The tree may have ended.
		select {
		case <-t.done:
		case <-time.After(grace):
		}
	}
	_ = t.lifeline.Close() // It may be closed already.
	<-t.done
}
