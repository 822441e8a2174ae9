// Package runner runs the phases of a run, in a process of its own.
package runner

import (
	"context"

	"github.com/handsoff-e2e/handsoff/internal/base/process"
	"github.com/handsoff-e2e/handsoff/internal/cluster/providers/kept"
	"github.com/handsoff-e2e/handsoff/internal/record/podrecorder"
	"github.com/handsoff-e2e/handsoff/internal/run/session"
)

// TakeOver does not return in a process that session.Open started, in a recorder's pod, or in a kept cluster's daemon.
func TakeOver() {
	podrecorder.TakeOver()
	kept.TakeOver()
	session.TakeOver(func(ctx context.Context, config session.Config) (int, error) {
		process.TuneCollector()
		ctx, abort := context.WithCancelCause(ctx)
		defer abort(nil)
		r, err := newRun(ctx, abort, config)
		if err != nil {
			return session.ExitUsage, err
		}
		return r.execute()
	})
}
