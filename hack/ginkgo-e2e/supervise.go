//go:build linux

package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"os/exec"
	"path/filepath"
	"syscall"
	"time"
)

const (
	// patience is the time to end that a process gets, unless it has a cluster to delete.
	patience = 5 * time.Second
	// setChildSubreaper is prctl's PR_SET_CHILD_SUBREAPER.
	setChildSubreaper = 36
)

// supervise runs the command in a process group of its own, and returns when the run has cleaned up.
func supervise(ctx context.Context, command, environment []string, folder artifacts, output io.Writer) error {
	// The process that owns the cluster may outlive Ginkgo. This makes it a child that can be waited for.
	if _, _, errno := syscall.RawSyscall(syscall.SYS_PRCTL, setChildSubreaper, 1, 0); errno != 0 {
		return fmt.Errorf("adopting orphans: %w", errno)
	}
	cmd := exec.Command(command[0], command[1:]...)
	cmd.Env, cmd.Stdout, cmd.Stderr = environment, output, output
	cmd.SysProcAttr, cmd.WaitDelay = &syscall.SysProcAttr{Setpgid: true}, patience
	if err := cmd.Start(); err != nil {
		return err
	}
	signalGroup := func(signal syscall.Signal) { _ = syscall.Kill(-cmd.Process.Pid, signal) } // It may be empty.

	ended := inBackground(func() { _ = cmd.Wait() }) // The exit code tells all.
	select {
	case <-ended:
	case <-ctx.Done():
		log.Print("interrupting the run, and waiting for its cleanup")
		suiteHasStarted := folder.verdict() != ""
		// Ginkgo passes no signal on to its workers, and at a second one they skip their cleanup.
		signalGroup(syscall.SIGINT)
		if !suiteHasStarted && !within(patience, ended) {
			// What was started just after the signal, such as a compiler, would run for minutes.
			signalGroup(syscall.SIGKILL)
		}
		<-ended
	}

	// Workers go on when Ginkgo has crashed. Their end tells the cluster's owner to clean up.
	signalGroup(syscall.SIGKILL)
	awaitOrphans(folder)

	switch {
	case cmd.ProcessState.Success() && (ctx.Err() == nil || folder.verdict() != ""):
		return nil
	case ctx.Err() != nil:
		return errAborted
	}
	return fmt.Errorf("%s failed (%s)", programName(command), cmd.ProcessState)
}

func programName(command []string) string {
	if command[0] == "go" {
		return "ginkgo"
	}
	return filepath.Base(command[0]) + " or ginkgo"
}

// awaitOrphans waits without limit for the cluster's owner, but not for a daemon that the job started.
func awaitOrphans(folder artifacts) {
	gone := inBackground(func() {
		for {
			if _, err := syscall.Wait4(-1, nil, 0, nil); errors.Is(err, syscall.ECHILD) {
				return
			}
		}
	})
	for inUse := true; !within(patience, gone) && inUse; {
		inUse = folder.inUse()
	}
}

func inBackground(work func()) <-chan struct{} {
	done := make(chan struct{})
	go func() {
		defer close(done)
		work()
	}()
	return done
}

func within(limit time.Duration, done <-chan struct{}) bool {
	select {
	case <-done:
		return true
	case <-time.After(limit):
		return false
	}
}
