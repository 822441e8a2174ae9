package rounds

import (
	"context"
	"fmt"
	"runtime"
	"time"

	"github.com/handsoff-e2e/handsoff/internal/cluster/kube"
	"github.com/handsoff-e2e/handsoff/internal/ledger"
	"github.com/handsoff-e2e/handsoff/internal/ledger/history"
	"github.com/handsoff-e2e/handsoff/internal/ledger/policy"
	"github.com/handsoff-e2e/handsoff/internal/run/environment"
	"github.com/handsoff-e2e/handsoff/internal/run/fixture"
)

// Stage is one scenario on one watch. It has a goroutine of its own, which the methods that end it leave.
type Stage struct {
	*environment.Environment
	// Ctx ends when the run cannot go on.
	Ctx   context.Context
	Watch *Watch
	// Faults choose those that the deep checks inject.
	Faults Faults
	// Check is empty for the run's own steps.
	Check string
	// Objects are those that the operator must be sent. The controls among them are deleted when the scenario ends.
	Objects []*fixture.Object

	engine   *Engine
	scenario Scenario
	// isReplay keeps it from changing its check's evidence.
	isReplay bool

	// The engine reads the rest only while the stage waits for a turn.
	turn           chan bool
	next           wish
	started, ended bool
	missing        string
	// filtered has the excluded objects that are accounted for, and says whether the operator's own selectors leave each out.
	filtered map[*fixture.Object]bool
	undo     []func()
	attempt  *attempt
}

// wish says when a stage is to have its next turn. The zero wish is for the next round.
type wish struct {
	phase Phase
	alone bool
	// ready, if set, must hold or the deadline pass. what words it.
	ready    Condition
	deadline time.Duration
	what     string
	// unprobed spares the round its probe, and answers are the controls whose answer takes its place.
	unprobed bool
	answers  []*fixture.Object
	// probed asks for a probe although no step was taken.
	probed bool
}

// Condition is something about the run so far.
type Condition func(*history.History) bool

// Read looks something up in the run so far.
func Read[T any](s *Stage, look func(*history.History) T) T { return history.Read(s.Journal, look) }

// Limits are those of the stage's watch.
func (s *Stage) Limits() policy.Pace { return s.Profile.Policy.Pace(s.Watch.Index) }

// Operator names the one under test.
func (s *Stage) Operator() string { return s.Profile.Operator.Name }

func (s *Stage) yield(next wish) {
	s.next = next
	s.engine.acting.Done()
	if goesOn := <-s.turn; !goesOn {
		runtime.Goexit()
	}
	if s.attempt != nil && s.attempt.wasFatal {
		panic(abandoned{})
	}
}

// Settle ends the stage's part of a round. It returns once all is at rest.
func (s *Stage) Settle() { s.yield(wish{}) }

// SettleUnprobed is Settle for a round to which the harness must add nothing. The operator
// gets up to a window to answer for each of the controls, as it does for any that was edited.
func (s *Stage) SettleUnprobed(answers ...*fixture.Object) {
	s.yield(wish{unprobed: true, answers: answers})
}

// Await sits out rounds until a condition holds or the limit has passed, and reports which. what follows "waiting for".
func (s *Stage) Await(what string, limit time.Duration, ready Condition) bool {
	if !Read(s, ready) && limit > 0 {
		s.yield(wish{ready: ready, deadline: s.Journal.Now() + limit, what: what})
	}
	return Read(s, ready)
}

// Sleep sits out rounds for a time.
func (s *Stage) Sleep(why string, length time.Duration) {
	s.Await(why, length, func(*history.History) bool { return false })
}

// HoldRound is for the parts of one step. It holds the round up until a condition holds or the limit has passed, and reports which.
func (s *Stage) HoldRound(what string, limit time.Duration, ready Condition) bool {
	return s.engine.within(what+" ("+s.Check+")", limit, ready)
}

// Within is HoldRound for what must happen.
func (s *Stage) Within(what string, limit time.Duration, ready Condition) {
	if !s.HoldRound(what, limit, ready) {
		s.GiveUp("it waited in vain for " + what)
	}
}

// Until sits out rounds until a phase. Under a fixed name that gives the stage's objects up to the next scenario.
func (s *Stage) Until(phase Phase) { s.yield(wish{phase: phase}) }

// KeepUntil is Until for a scenario whose objects are to be watched meanwhile. Those under a fixed name cannot wait for that.
func (s *Stage) KeepUntil(phase Phase) {
	if s.Watch.HasFixedName() {
		s.Settle()
	} else {
		s.Until(phase)
	}
}

// Alone returns once no other scenario takes a step, which holds until the stage ends or waits for a phase.
func (s *Stage) Alone() {
	if s.engine.alone != s {
		s.yield(wish{alone: true})
	}
}

// Must ends the run for an error. The harness's own requests fail only when the cluster is unwell, and then nothing can be trusted.
func (s *Stage) Must(err error) {
	if s.attempt != nil && kube.IsWebhookDown(err) {
		// The operator may have just exited, which the round's end will show.
		s.Settle()
	}
	if err != nil {
		s.Host.Fail(fmt.Errorf("%s could not go on: %w", s.name(), err))
		runtime.Goexit()
	}
}

// Skip ends a scenario whose situation cannot arise with this operator.
func (s *Stage) Skip(reason string) {
	if len(s.Profile.Watches) > 1 {
		reason = s.Watch.Spec.Kind.Kind + ": " + reason
	}
	s.Remark(ledger.Skipped, reason)
	runtime.Goexit()
}

// GiveUp ends a scenario for want of evidence. Its check is then inconclusive.
func (s *Stage) GiveUp(missing string) {
	s.missing = missing
	runtime.Goexit()
}

// Remark records the scenario's word on its check.
func (s *Stage) Remark(kind ledger.RemarkKind, text string) {
	if !s.isReplay {
		s.Journal.Remark(s.Check, kind, text)
	}
}

func (s *Stage) name() string {
	if s.Check == "" {
		return "the run"
	}
	return s.Check
}

// play is the stage's goroutine.
func (s *Stage) play() {
	defer s.engine.acting.Done()
	defer s.end()
	if goesOn := <-s.turn; !goesOn {
		return
	}
	s.started = true
	if s.Check != "" {
		s.Remark(ledger.Began, "")
	}
	if s.Watch.missing != "" {
		s.Skip("it is left out, as the operator was not seen to work on it")
	}
	s.scenario.Run(s)
	s.recordEvidence()
}

func (s *Stage) recordEvidence() {
	held := ledger.Evidence{Check: s.Check, Watch: s.Watch.Index, Reaction: s.Watch.reaction}
	for _, filtered := range s.filtered {
		if filtered {
			held.Filtered++
		} else {
			held.Delivered++
		}
	}
	if !s.isReplay {
		s.Journal.Record(ledger.Entry{Evidence: &held})
	}
}

func (s *Stage) end() {
	s.ended, s.next = true, wish{}
	s.Undisturb()
	if s.engine.phase != Ending {
		s.removeControls()
	}
}
