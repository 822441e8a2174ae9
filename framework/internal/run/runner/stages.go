package runner

import (
	"context"
	"sync"
	"time"

	"github.com/handsoff-e2e/handsoff/framework/internal/run/environment"
	"github.com/handsoff-e2e/handsoff/framework/internal/run/fixture"
	"github.com/handsoff-e2e/handsoff/framework/internal/run/session"
)

// stages makes the stages of a run, and holds what they share.
type stages struct {
	ctx      context.Context
	env      *environment.Environment
	wait     *waiter
	reviewer *reviewer

	// watches is set by prepareWatches.
	watches    []*fixture.Watch
	names      *fixedNames
	agenda     agenda
	disturbers disturbers
	bystanders bystanders

	mu   sync.Mutex
	byID map[session.StageID]*stage
}

func (all *stages) prepareWatches() error {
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

func (all *stages) newStage(id session.StageID, when string) *stage {
	return &stage{
		id: id, watch: all.watches[id.Watch], when: when,
		ctx: all.ctx, env: all.env, journal: all.env.Journal, factory: all.env.Factory, wait: all.wait, reviewer: all.reviewer,
		names: all.names, agenda: &all.agenda, disturbers: &all.disturbers, bystanders: &all.bystanders,
	}
}

// proveAlive gathers the evidence on every watch, for the run as a whole.
func (all *stages) proveAlive(when string) error {
	return each(all.watches, func(watch *fixture.Watch) error {
		s := all.ofPhase(watch, when)
		s.everyExcluded = true
		if err := s.takeTurn(); err != nil {
			return err
		}
		defer s.leave()
		return s.settle()
	})
}

// watchFor lets a window pass, and then shows that the operator did not sleep through it.
func (all *stages) watchFor(window time.Duration, when string) error {
	all.wait.rest(window)
	if all.wait.gaveUpOnRun.Load() {
		return nil
	}
	return all.proveAlive(when)
}
