package session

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
)

// ErrInterrupted ends a Job's context at a signal, and when its owner interrupts it or is gone.
var ErrInterrupted = errors.New("the run was interrupted")

// Job is the work of a process that Open started. It returns an exit code.
type Job func(ctx context.Context, config Config) (int, error)

// TakeOver does the job and exits, if Open started this process.
func TakeOver(job Job) {
	if os.Getenv(runnerVariable) == "" {
		return
	}
	code, err := detached(job)
	if err != nil {
		fmt.Fprintln(os.Stderr, "handsoff:", err)
	}
	os.Exit(exitOffset + code)
}

// detached leaves no process and no private folder behind.
func detached(job Job) (int, error) {
	// The operator inherits the environment, and may be a test binary with handsoff in it.
	if err := os.Unsetenv(runnerVariable); err != nil {
		return ExitError, err
	}
	var config Config
	if err := json.NewDecoder(os.Stdin).Decode(&config); err != nil {
		return ExitError, fmt.Errorf("reading the runner's configuration: %w", err)
	}
	defer os.RemoveAll(config.Dir)
	defer process.AdoptOrphans()()

	ctx, abort := context.WithCancelCause(context.Background())
	defer abort(nil)
	go func() {
		_, _ = io.Copy(io.Discard, os.Stdin) // This returns when the owner interrupts, or is gone.
		abort(ErrInterrupted)
	}()
	OnSignal(func() { abort(ErrInterrupted) })
	// Printing to an owner that was killed must not end the cleanup. Ignore would be passed on to the operator.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	return job(ctx, config)
}

// OnSignal has the signals that end a program call act instead, once.
func OnSignal(act func()) {
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP)
	go func() {
		<-signals
		act()
	}()
}
