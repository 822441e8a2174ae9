package runner

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/handsoff-e2e/handsoff/internal/base/concurrently"
	"github.com/handsoff-e2e/handsoff/internal/ledger"
	"github.com/handsoff-e2e/handsoff/internal/run/environment"
	"github.com/handsoff-e2e/handsoff/internal/run/fixture"
	"github.com/handsoff-e2e/handsoff/internal/run/session"
)

// stages makes the stages of a run, and holds what they share.
type stages struct {
	ctx      context.Context
	env      *environment.Environment
	wait     *waiter
	reviewer *reviewer

	// watches is set by prepareWatches.
	watches   []*fixture.Watch
	usual     []usualWork
	followers []sharedFollowers
	// dead holds the index of each watch that is left out. It is set before any check acts.
	dead       map[int]bool
	names      *fixedNames
	agenda     agenda
	disturbers disturbers
	bystanders bystanders

	mu   sync.Mutex
	byID map[session.StageID]*stage
}

func (all *stages) prepareWatches() error {
	all.usual, all.dead = make([]usualWork, len(all.env.Profile.Watches)), map[int]bool{}
	all.followers = make([]sharedFollowers, len(all.usual))
	for i := range all.env.Profile.Watches {
		watch, err := all.env.Factory.Watch(all.ctx, i)
		if err != nil {
			return err
		}
		all.watches = append(all.watches, watch)
		all.names.holders[watch.First.Ref] = watch.First
	}
	return nil
}

// ofCheck returns the same stage for each of a spec's calls.
func (all *stages) ofCheck(id session.StageID) *stage {
	all.mu.Lock()
	defer all.mu.Unlock()
	if all.byID[id] == nil {
		all.byID[id] = all.newStage(id, "")
	}
	return all.byID[id]
}

// ofPhase returns a new stage with no check. when names the phase in a message.
func (all *stages) ofPhase(watch *fixture.Watch, when string) *stage {
	return all.newStage(session.StageID{Watch: watch.Index}, when)
}

// ofControl returns a new stage for a later step on a check's control.
func (all *stages) ofControl(control *fixture.Object) *stage {
	return all.newStage(session.StageID{Check: control.Check, Watch: control.WatchIndex()}, "after an edit")
}

func (all *stages) newStage(id session.StageID, when string) *stage {
	return &stage{
		id: id, watch: all.watches[id.Watch], usual: &all.usual[id.Watch], followers: &all.followers[id.Watch], when: when,
		ctx: all.ctx, env: all.env, journal: all.env.Journal, factory: all.env.Factory, wait: all.wait, reviewer: all.reviewer,
		names: all.names, agenda: &all.agenda, disturbers: &all.disturbers, bystanders: &all.bystanders,
	}
}

// live lists the watches on which the operator was seen to work at its start.
func (all *stages) live() []*fixture.Watch {
	return slices.DeleteFunc(slices.Clone(all.watches), func(watch *fixture.Watch) bool { return all.dead[watch.Index] })
}

// proveAlive gathers the evidence on every watch, for the run as a whole.
func (all *stages) proveAlive(when string) error {
	return concurrently.Each(all.live(), func(watch *fixture.Watch) error {
		s := all.ofPhase(watch, when)
		return s.inTurn(s.proveAlive)
	})
}

func (s *stage) proveAlive() error {
	s.everyExcluded = true
	return s.settle()
}

func (s *stage) inTurn(act func() error) error {
	if err := s.takeTurn(); err != nil {
		return err
	}
	defer s.leave()
	return act()
}

// screen acts on every watch, and leaves out those whose evidence does not come. The run
// is then inconclusive, but the checks still give their verdicts on the other watches.
func (all *stages) screen(when string, act func(*stage) error) error {
	var screened []*stage
	for _, watch := range all.live() {
		s := all.ofPhase(watch, when)
		s.screening = true
		screened = append(screened, s)
	}
	if err := concurrently.Each(screened, func(s *stage) error { return s.inTurn(func() error { return act(s) }) }); err != nil {
		return err
	}
	anyWorks := slices.ContainsFunc(screened, func(s *stage) bool { return s.missing == "" })
	for _, s := range screened {
		s.screening = false
		if !anyWorks || isBroken(s.journal) {
			s.giveUp(s.missing)
		} else if s.missing != "" && s.ctx.Err() == nil {
			all.dead[s.id.Watch] = true
			s.journal.Remark(ledger.OperatorDeployed, ledger.Missing,
				fmt.Sprintf("watches[%d] (%s) is not tested: %s", s.id.Watch, s.watch.Spec.Kind.Kind, s.missing))
		}
	}
	return nil
}

// watchFor lets a window pass, and then shows that the operator did not sleep through it.
func (all *stages) watchFor(window time.Duration, when string) error {
	all.wait.rest(window)
	all.wait.awaitRetries()
	if all.wait.gaveUpOnRun.Load() {
		return nil
	}
	defer all.wait.letLoopsEnd(window)
	return all.proveAlive(when)
}
