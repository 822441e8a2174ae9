// Package runner runs the phases of a run, in a process of its own.
package runner

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"syscall"

	"github.com/handsoff-e2e/handsoff/internal/base/process"
	"github.com/handsoff-e2e/handsoff/internal/cluster/providers/kept"
	"github.com/handsoff-e2e/handsoff/internal/record/podrecorder"
	"github.com/handsoff-e2e/handsoff/internal/run/session"
)

var errInterrupted = errors.New("the run was interrupted")

// TakeOver does not return in a process that session.Open started, in a recorder's pod, or in a kept cluster's daemon.
func TakeOver() {
	podrecorder.TakeOver()
	kept.TakeOver()
	if os.Getenv(session.RunnerVariable) == "" {
		return
	}
	code, err := runProcess()
	if err != nil {
		fmt.Fprintln(os.Stderr, "handsoff:", err)
	}
	os.Exit(session.ExitOffset + code)
}

func runProcess() (int, error) {
	// The operator inherits the environment, and may be a test binary with handsoff in it.
	if err := os.Unsetenv(session.RunnerVariable); err != nil {
		return session.ExitError, err
	}
	process.TuneCollector()

	var config session.Start
	if err := json.NewDecoder(os.Stdin).Decode(&config); err != nil {
		return session.ExitError, fmt.Errorf("reading the runner's configuration: %w", err)
	}
	defer os.RemoveAll(config.Dir)
	defer process.AdoptOrphans()()

	listener, err := process.InheritedListener()
	if err != nil {
		return session.ExitError, err
	}

	ctx, abort := context.WithCancelCause(context.Background())
	defer abort(nil)
	go func() {
		_, _ = io.Copy(io.Discard, os.Stdin) // This returns when the owner interrupts, or is gone.
		abort(errInterrupted)
	}()
	go func() {
		signals := make(chan os.Signal, 1)
		signal.Notify(signals, syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP)
		<-signals
		abort(errInterrupted)
	}()

	// Printing to an owner that was killed must not end the cleanup. Ignore would be passed on to the operator.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)

	r, err := newRun(ctx, abort, config)
	if err != nil {
		return session.ExitUsage, err
	}
	go r.ownChecks.serve(listener, abort)
	return r.execute()
}
