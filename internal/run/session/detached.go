package session

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"os"
	"os/signal"
	"syscall"

	"github.com/handsoff-e2e/handsoff/internal/base/process"
)

// Detached does a job other than the runner's in a process that Open started, so that it too
// can clean up after an owner that was killed. The job gets the private folder.
func Detached(job func(ctx context.Context, dir string) error) error {
	var config Config
	if err := json.NewDecoder(os.Stdin).Decode(&config); err != nil {
		return err
	}
	defer os.RemoveAll(config.Dir)
	defer process.AdoptOrphans()()
	// The job's children must inherit neither.
	if err := errors.Join(os.Unsetenv(RunnerVariable), syscall.Close(process.ListenerFD)); err != nil {
		return err
	}

	ctx, abort := context.WithCancelCause(context.Background())
	go func() {
		_, _ = io.Copy(io.Discard, os.Stdin) // This returns when the owner interrupts, or is gone.
		abort(errors.New("interrupted"))
	}()
	// With a handler, a write to the closed pipe of such an owner only fails.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	ctx, stop := signal.NotifyContext(ctx, syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	return job(ctx, config.Dir)
}
