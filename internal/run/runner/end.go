package runner

import (
	"context"
	"errors"
	"time"

	"github.com/handsoff-e2e/handsoff/internal/ledger"
)

// conclude stops the operators, and sees to it that the ledger is complete.
func (r *run) conclude() error {
	missing, err := r.env.StopOperators(r.ctx)
	if err != nil {
		return err
	}
	if err := errors.Join(r.env.ReadAudit(r.ctx), context.Cause(r.ctx)); err != nil {
		return err
	}
	if missing != "" {
		r.journal.Remark("", ledger.Missing, missing)
	}
	r.env.RecordGenerated()
	if r.profile.Operator.HasOwnRoles() {
		if err := r.env.Factory.RecordGrants(r.ctx, r.env.Users()); err != nil {
			return err
		}
	}
	r.steps.readyToJudge()
	return nil
}

// tearDownTimeout bounds each of the steps after a run, which no interruption ends.
const tearDownTimeout = 10 * time.Minute

// tearDown undoes whatever the run got as far as doing.
func (r *run) tearDown() {
	r.abort(errors.New("the run is over"))
	r.env.CloseOperators()
	logSet := r.env.Host.Logs
	for _, cut := range logSet.Cuts() {
		r.steps.note(cut)
	}
	if !r.env.Started() {
		return
	}

	step := func(name string, do func(context.Context) error) {
		ctx, cancel := context.WithTimeout(context.Background(), tearDownTimeout)
		defer cancel()
		r.steps.begin(name)
		_ = r.publisher.publish() // The last report says so if it cannot be written.
		r.steps.end(name, do(ctx))
	}
	step(ledger.LogDump, func(ctx context.Context) error { return errors.Join(r.env.DumpLogs(ctx), r.publisher.publishLogs()) })
	step(ledger.ClusterDown, r.env.Stop)
}
