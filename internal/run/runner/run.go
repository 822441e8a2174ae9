package runner

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/handsoff-e2e/handsoff/internal/base/yamlfile"
	"github.com/handsoff-e2e/handsoff/internal/judge"
	"github.com/handsoff-e2e/handsoff/internal/ledger"
	"github.com/handsoff-e2e/handsoff/internal/ledger/history"
	"github.com/handsoff-e2e/handsoff/internal/profile"
	"github.com/handsoff-e2e/handsoff/internal/report"
	"github.com/handsoff-e2e/handsoff/internal/run/environment"
	"github.com/handsoff-e2e/handsoff/internal/run/rounds"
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
	engine    *rounds.Engine

	// failedOpen is how often each mutating webhook had been passed over when the checks began.
	failedOpen map[string]int
}

// execute takes the run through its phases, and whatever happens then reports and cleans up.
func (r *run) execute() (int, error) {
	r.publisher.start(r.ctx, r.abort)
	go r.progress.remind(r.ctx)
	failure := r.inOrder(
		// Until the very end the report is a failing one, in case this process is killed and writes no other.
		r.publisher.publish,
		r.prepare,
		r.start,
		r.act,
		r.engine.Restart,
		r.finish,
		r.conclude,
	)
	r.engine.Close()
	if failure != nil {
		r.steps.recordFailure(failure)
	}
	_ = r.publisher.publishAll() // It is done again below.
	r.tearDown()

	result, err := r.publisher.publishLast()
	leftBehind := remarksOn(r.journal, ledger.ClusterDown).Has(ledger.Error)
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

// start launches the operators, and learns from the first controls how the one under test works.
func (r *run) start() error {
	if err := r.env.AwaitRecorders(); err != nil {
		return err
	}
	var names []string
	for _, operator := range r.profile.Operators() {
		names = append(names, operator.Name)
	}
	r.Enter(ledger.PhaseStart, strings.Join(names, ", "))
	go r.env.FollowAudit(r.ctx)
	if err := r.env.Launch(r.ctx); err != nil {
		return err
	}
	if err := r.meetWebhooks(r.engine.Start()); err != nil {
		return err
	}
	if r.engine.Learn(); r.ctx.Err() == nil {
		r.steps.endDeployment()
	}
	return nil
}

// act is the one place where a verdict bears on what is done: the findings that rest on timing are tried again.
func (r *run) act() error {
	r.engine.Act()
	r.engine.Replay(history.Review(r.journal, judge.Doubts))
	return r.requireAdmission()
}

func (r *run) finish() error {
	r.engine.Finish()
	r.engine.FireTimers()
	return nil
}

// Enter implements rounds.Progress.
func (r *run) Enter(phase, detail string) {
	r.journal.Record(ledger.Entry{Phase: &ledger.Phase{Name: phase, Detail: detail}})
	r.progress.enter(phase, detail)
	r.publisher.publishSoon()
}

// Awaiting implements rounds.Progress.
func (r *run) Awaiting(what string) { r.progress.awaited.Store(&what) }

// ExitCode is that of a run with the verdict.
func ExitCode(verdict judge.Verdict) int {
	return map[judge.Verdict]int{
		judge.Pass:         session.ExitPass,
		judge.Fail:         session.ExitFail,
		judge.Inconclusive: session.ExitInconclusive,
		judge.Error:        session.ExitError,
	}[verdict]
}
