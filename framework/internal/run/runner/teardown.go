package runner

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/handsoff-e2e/handsoff/framework/internal/ledger"
	"github.com/handsoff-e2e/handsoff/framework/internal/run/session"
)

// choreTimeout bounds each of the steps after a run, which no interruption ends.
const choreTimeout = 10 * time.Minute

// tearDown undoes whatever the run got as far as doing.
func (r *run) tearDown() {
	r.abort(errors.New("the run is over"))
	if r.recording != nil {
		_ = r.recording() // Its failure has ended the run.
	}
	for _, each := range r.actors {
		// Whatever a failure leaves running goes with the cluster, or with the sweep.
		_ = each.launcher.Stop(0)
		if each.recorder != nil {
			_ = each.recorder.Close()
		}
	}
	if output, err := os.ReadFile(session.SpecLog(r.config.Dir)); err == nil {
		_, _ = r.host.Logs.Open("checks").Write(output) // It cannot fail.
	}
	for _, cut := range r.host.Logs.Cuts() {
		r.note(cut)
	}
	if r.provider == nil {
		return
	}

	r.chore(ledger.LogDump, func(ctx context.Context) error {
		return errors.Join(r.provider.Dump(ctx), r.host.Logs.Publish(r.artifacts.LogDir()))
	})
	r.chore(ledger.ClusterDown, func(ctx context.Context) error { return errors.Join(r.sweep(ctx), r.provider.Down()) })
}

func (r *run) chore(name string, do func(context.Context) error) {
	ctx, cancel := context.WithTimeout(context.Background(), choreTimeout)
	defer cancel()
	r.begin(name)
	_ = r.publish() // The last report says so if it cannot be written.
	r.end(name, do(ctx))
}

// sweep removes from a shared cluster what the run made.
func (r *run) sweep(ctx context.Context) error {
	switch {
	case r.maker == nil || r.maker.Inventory == nil:
	case r.config.Overrides.Keep:
		_ = r.maker.Inventory.Keep(ctx) // It only saves time.
		if r.access.Shared {
			r.note("what the run made is kept; `" + r.access.Clean + "` removes it")
		}
	default:
		if err := r.maker.Inventory.Sweep(ctx); err != nil {
			return fmt.Errorf("the cluster is not as it was; `%s` finishes the cleanup: %w", r.access.Clean, err)
		}
	}
	return nil
}
