//go:build linux

package main

import (
	"context"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"syscall"
)

// supervisorName is the name under which the front process starts this program again.
const supervisorName = "ginkgo-e2e-supervisor"

// front is the process that CI signals. It only holds the supervisor's input open, so that
// the supervisor learns of a KILL in the same way as of an INT, and of many signals just once.
func front() (exitCode int, _ error) {
	// Handling INT also gives it back to the children, where a shell's `&` had it ignored.
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP)

	supervisor := exec.Command("/proc/self/exe", os.Args[1:]...)
	supervisor.Args[0], supervisor.Stdout, supervisor.Stderr = supervisorName, os.Stdout, os.Stderr
	supervisor.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	lifeline, err := supervisor.StdinPipe()
	if err != nil {
		return 0, err
	}
	if err := supervisor.Start(); err != nil {
		return 0, err
	}
	go func() {
		<-signals
		lifeline.Close()
	}()
	if err := supervisor.Wait(); !supervisor.ProcessState.Exited() {
		return 0, err
	}
	return supervisor.ProcessState.ExitCode(), nil
}

// untilAborted is the supervisor's end of the lifeline.
func untilAborted() context.Context {
	signalled, _ := signal.NotifyContext(context.Background(), syscall.SIGINT, syscall.SIGTERM)
	ctx, abort := context.WithCancelCause(signalled)
	go func() {
		_, _ = io.Copy(io.Discard, os.Stdin) // Any end of it means the same.
		abort(errAborted)
	}()
	return ctx
}
