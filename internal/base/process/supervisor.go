package process

import (
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"syscall"
	"time"
)

const (
	// supervisorName is the whole command line of a supervisor.
	supervisorName = "process-tree-supervisor"
	reportsFD      = 3
	// terminate has a supervisor send SIGTERM to its tree.
	terminate = syscall.SIGUSR1

	// lookInterval is the pause between two looks at the process table.
	lookInterval = 20 * time.Millisecond
	// killTimeout ends the wait for a process that SIGKILL does not end, such as one stuck on a dead disk.
	killTimeout = 30 * time.Second
)

// A supervisor is this program, started once more. The program may be a user's test binary,
// and no later moment than this keeps its TestMain from running.
func init() {
	if len(os.Args) == 1 && os.Args[0] == supervisorName {
		if err := supervise(); err != nil {
			fmt.Fprintln(os.Stderr, supervisorName+":", err)
			os.Exit(1)
		}
		os.Exit(0)
	}
}

// supervisor is the parent of a Tree's program, and of every descendant that loses its own.
type supervisor struct {
	program int
	reports *gob.Encoder
	// ended is closed after the last process.
	ended chan ended
}

type ended struct {
	pid  int
	exit Exit
}

func supervise() error {
	syscall.CloseOnExec(reportsFD)
	s := &supervisor{reports: gob.NewEncoder(os.NewFile(reportsFD, "reports")), ended: make(chan ended)}
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGQUIT, terminate)

	var order launch
	if err := gob.NewDecoder(os.Stdin).Decode(&order); err != nil {
		return err
	}
	if mounts := order.Namespace.Mounts; len(mounts) > 0 {
		if err := mountAll(mounts); err != nil {
			s.tell(report{Error: err.Error(), NoMounts: true})
			return nil
		}
	}
	if redirect := order.Namespace.Redirect; redirect.From.IsValid() {
		// Few programs need it, and this line stands above their errors.
		if err := redirect.install(); err != nil {
			fmt.Fprintf(os.Stderr, "%s: %s leads nowhere on this system: %v\n", supervisorName, redirect.From, err)
		}
	}
	keepDescendants()
	cmd := &exec.Cmd{
		Path: order.Path, Args: order.Args, Env: order.Env, Dir: order.Dir,
		Stdout: os.Stdout, Stderr: os.Stderr, SysProcAttr: attributes(),
	}
	if err := cmd.Start(); err != nil {
		s.tell(report{Error: err.Error()})
		return nil
	}
	s.program = cmd.Process.Pid
	s.tell(report{})

	go s.reap()
	released := make(chan struct{})
	go func() {
		_, _ = io.Copy(io.Discard, os.Stdin) // This ends when the owner closes the lifeline, or ends.
		close(released)
	}()
	exit := s.watch(released, signals)
	s.killAll()
	s.tell(report{Exit: exit, Last: true})
	return nil
}

func (s *supervisor) tell(news report) { _ = s.reports.Encode(news) } // The owner may be gone.

// watch returns once the tree has ended, or is to be killed.
func (s *supervisor) watch(released <-chan struct{}, signals <-chan os.Signal) (exit Exit) {
	terminating, inBackground := false, false
	for {
		select {
		case <-released:
			return exit
		case received := <-signals:
			if received != terminate {
				return Exit{Status: "its supervisor got the signal: " + received.String(), Failed: true}
			}
			terminating = true
			s.signalAll(syscall.SIGTERM)
		case next, open := <-s.ended:
			if !open {
				return exit
			}
			isProgram := next.pid == s.program && !inBackground
			if terminating || !isProgram && !inBackground {
				continue
			}
			if isProgram && next.exit.Failed {
				return next.exit
			}
			if isProgram || next.exit.Failed {
				exit = next.exit
			}
			inBackground = true
			s.tell(report{Exit: next.exit})
		}
	}
}

func (s *supervisor) reap() {
	defer close(s.ended)
	for {
		var status syscall.WaitStatus
		pid, err := syscall.Wait4(-1, &status, 0, nil)
		if errors.Is(err, syscall.EINTR) {
			continue
		} else if err != nil {
			break
		}
		s.ended <- ended{pid, exitOf(status)}
	}
	// Only Linux hands orphans to the supervisor.
	for len(descendants(s.program)) > 0 {
		time.Sleep(lookInterval)
	}
}

func exitOf(status syscall.WaitStatus) Exit {
	if status.Signaled() {
		return Exit{Status: "signal: " + status.Signal().String(), Failed: true}
	}
	return Exit{Status: fmt.Sprint("exit status ", status.ExitStatus()), Failed: status.ExitStatus() != 0}
}

// signalAll reports whether all that is left belongs to another user, as after sudo.
func (s *supervisor) signalAll(signal syscall.Signal) (outOfReach bool) {
	pids, refused := descendants(s.program), 0
	for _, pid := range pids {
		if errors.Is(syscall.Kill(pid, signal), syscall.EPERM) {
			refused++
		}
	}
	return refused > 0 && refused == len(pids)
}

// killAll goes on until none is left, since a process may fork just before its signal.
func (s *supervisor) killAll() {
	gone := make(chan struct{})
	go func() {
		defer close(gone)
		for range s.ended { //nolint:revive // How they end no longer matters.
		}
	}()
	timeout := time.After(killTimeout)
	for !s.signalAll(syscall.SIGKILL) {
		select {
		case <-gone:
			return
		case <-timeout:
			return
		case <-time.After(lookInterval):
		}
	}
}
