package runner

import (
	"context"
	"errors"
	"fmt"

	"github.com/handsoff-e2e/handsoff/internal/base/yamlfile"
	"github.com/handsoff-e2e/handsoff/internal/judge"
	"github.com/handsoff-e2e/handsoff/internal/ledger"
	"github.com/handsoff-e2e/handsoff/internal/ledger/history"
	"github.com/handsoff-e2e/handsoff/internal/profile"
	"github.com/handsoff-e2e/handsoff/internal/report"
	"github.com/handsoff-e2e/handsoff/internal/run/environment"
	"github.com/handsoff-e2e/handsoff/internal/run/session"
)

// run takes one profile through the phases. Its fields do the work.
type run struct {
	// ctx ends, with the cause, when the run cannot go on.
	ctx     context.Context
	abort   context.CancelCauseFunc
	config  session.Config
	profile *profile.Profile
	journal *history.Journal

	env       *environment.Environment
	steps     steps
	progress  *progress
	publisher *publisher
	planner   *planner
	wait      *waiter
	stages    *stages
	reached   milestones
	// legacies are what the earlier release has left to the checks.
	legacies []*legacy
	// failedOpen is how often each mutating webhook had been passed over when the checks began.
	failedOpen map[string]int
}

// milestones are closed as the run moves on.
type milestones struct{ prepared, seeded, started, specsOver chan struct{} }

// execute takes the run through its phases, and whatever happens then reports and cleans up.
func (r *run) execute() (int, error) {
	go r.requireSpecs()
	r.publisher.start(r.ctx, r.abort)
	failure := r.inOrder(
		// Until the very end the report is a failing one, in case this process is killed and writes no other.
		r.publisher.publish,
		r.planner.selectChecks,
		r.prepare,
		func() error { return awaitEvent(r.ctx, r.reached.seeded) },
		r.start,
		func() error { return awaitEvent(r.ctx, r.reached.specsOver) },
		r.idle,
		r.requireAdmission,
		r.restart,
		r.confirm,
		r.injectFaults,
		r.conclude,
	)
	if failure != nil {
		r.steps.recordFailure(failure)
	}
	_ = r.publisher.publishAll() // It is done again below.
	r.tearDown()

	result, err := r.publisher.publishLast()
	_, leftBehind := remarkOn(r.journal, ledger.ClusterDown, ledger.Error)
	if yamlfile.IsError(failure) && result.Verdict != judge.Fail && !leftBehind {
		return session.ExitUsage, errors.Join(errors.New(report.Printable(result.Reason)), err)
	}
	fmt.Print(report.Console(result, r.publisher.artifacts.Dir))
	return ExitCode(result.Verdict), err
}

// inOrder returns the first failure, which may have come in the background.
func (r *run) inOrder(phases ...func() error) error {
	for _, phase := range phases {
		if r.ctx.Err() != nil {
			return context.Cause(r.ctx)
		}
		if err := phase(); err != nil {
			r.abort(err)
			return context.Cause(r.ctx)
		}
	}
	return nil
}

func (r *run) requireSpecs() {
	<-r.reached.specsOver
	select {
	case <-r.reached.started:
	default:
		r.abort(errors.New("the specs ended before the operator was started"))
	}
}

func (r *run) enter(phase, detail string) {
	r.journal.Record(ledger.Entry{Phase: &ledger.Phase{Name: phase, Detail: detail}})
	r.progress.enter(phase, detail)
	r.publisher.publishSoon()
}

// ExitCode is that of a run with the verdict.
func ExitCode(verdict judge.Verdict) int {
	return map[judge.Verdict]int{
		judge.Pass:         session.ExitPass,
		judge.Fail:         session.ExitFail,
		judge.Inconclusive: session.ExitInconclusive,
		judge.Error:        session.ExitError,
	}[verdict]
}

func awaitEvent(ctx context.Context, event <-chan struct{}) error {
	select {
	case <-event:
	case <-ctx.Done():
	}
	return context.Cause(ctx)
}
