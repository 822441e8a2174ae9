package rounds

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/handsoff-e2e/handsoff/internal/judge/evidence"
	"github.com/handsoff-e2e/handsoff/internal/ledger"
	"github.com/handsoff-e2e/handsoff/internal/ledger/history"
	"github.com/handsoff-e2e/handsoff/internal/run/clock"
	"github.com/handsoff-e2e/handsoff/internal/run/environment"
	"github.com/handsoff-e2e/handsoff/internal/run/fixture"
)

// Progress is told what the run is doing.
type Progress interface {
	// Enter begins one of the ledger's phases.
	Enter(phase, detail string)
	// Awaiting takes what a wait lacks. It is called many times a second.
	Awaiting(what string)
}

// Clock lets the operator's time pass, as clock.Clock does.
type Clock interface {
	Pass(span clock.Span) (jumped bool)
	Awake(operator string) (worked time.Duration, isAsleep bool)
	Obstacle() string
}

// Engine gives the scenarios their turns. One goroutine calls its methods, but for Disturb.
type Engine struct {
	// Limit is how many scenarios may act at once, or 0 for any number. Set it and Faults before Plan.
	Limit  int
	Faults Faults

	ctx      context.Context
	env      *environment.Environment
	progress Progress
	clock    Clock

	scenarios []Scenario
	watches   []*Watch
	phase     Phase
	// stages keeps those that have ended, as their decoys stay.
	stages []*Stage
	// acting counts the stages that have their turn.
	acting sync.WaitGroup
	alone  *Stage
	// holders has the copy under each fixed name.
	holders    map[ledger.Ref]*fixture.Object
	disturbers disturbers
	activity   *activity
	// gaveUp says that evidence is missing which every check needs.
	gaveUp         bool
	crossTalkNoted bool
	// spins says that the operator has been shown never to sleep.
	spins bool
}

// New returns an Engine for which env need not be started yet.
func New(ctx context.Context, env *environment.Environment, progress Progress) *Engine {
	e := &Engine{ctx: ctx, env: env, progress: progress, clock: env.Clock, holders: map[ledger.Ref]*fixture.Object{}}
	e.activity = history.Read(env.Journal, newActivity)
	for i, spec := range env.Profile.Watches {
		e.watches = append(e.watches, &Watch{Watch: &fixture.Watch{Index: i, Spec: spec}})
	}
	return e
}

// isOver reports whether the run can show nothing more.
func (e *Engine) isOver() bool {
	return e.gaveUp || e.ctx.Err() != nil || history.Read(e.env.Journal, evidence.Broken) != ""
}

// add gives a scenario a stage on a watch, for its first turn in a phase.
func (e *Engine) add(scenario Scenario, watch *Watch, phase Phase) *Stage {
	s := &Stage{
		Environment: e.env, Ctx: e.ctx, Watch: watch, Check: scenario.ID, Faults: e.Faults,
		engine: e, scenario: scenario, turn: make(chan bool), next: wish{phase: phase}, filtered: map[*fixture.Object]bool{},
	}
	e.stages = append(e.stages, s)
	go s.play()
	return s
}

func (e *Engine) stagesWhere(chosen func(*Stage) bool) []*Stage {
	return slices.DeleteFunc(slices.Clone(e.stages), func(s *Stage) bool { return s.ended || !chosen(s) })
}

// play goes round until every scenario has ended, or waits for a later phase.
func (e *Engine) play(phase Phase) {
	for e.phase = phase; !e.isOver(); {
		due, waiting := e.due()
		if len(due)+len(waiting) == 0 {
			return
		}
		e.act(due)
		e.settle(round{acted: due})
		e.noteCrossTalk()
	}
}

// due chooses the stages that have the next turn, and those that sit the round out.
func (e *Engine) due() (due, waiting []*Stage) {
	present := e.stagesWhere(func(s *Stage) bool { return s.next.phase <= e.phase })
	if !slices.Contains(present, e.alone) {
		e.alone = nil
	}
	room := cmp.Or(e.Limit, len(present)) - len(e.stagesWhere(func(s *Stage) bool { return s.started && s.next.phase <= e.phase }))
	var loner *Stage
	for _, s := range present {
		switch {
		case e.alone != nil && s != e.alone:
		case !s.started && s.Check != "" && room <= 0:
		case s.next.alone:
			loner = cmp.Or(loner, s)
		case !history.Read(e.env.Journal, s.isReady):
			waiting = append(waiting, s)
		default:
			due = append(due, s)
			if !s.started {
				room--
			}
		}
	}
	if len(due)+len(waiting) == 0 && loner != nil {
		e.alone, due = loner, []*Stage{loner}
	}
	return due, waiting
}

func (s *Stage) isReady(h *history.History) bool {
	return s.next.ready == nil || s.Journal.Now() >= s.next.deadline || s.next.ready(h)
}

// act has the stages take their steps, all at once.
func (e *Engine) act(stages []*Stage) { e.giveTurns(stages, true) }

// stop ends stages where they wait.
func (e *Engine) stop(stages []*Stage) { e.giveTurns(stages, false) }

func (e *Engine) giveTurns(stages []*Stage, goOn bool) {
	e.acting.Add(len(stages))
	for _, s := range stages {
		s.turn <- goOn
	}
	e.acting.Wait()
	for _, s := range stages {
		if s.missing != "" {
			e.lacks(s, s.missing)
		}
		isOfCheck := func(other *Stage) bool { return other.Check == s.Check && !other.isReplay }
		if s.ended && s.Check != "" && (goOn || s.missing != "") && e.ctx.Err() == nil && len(e.stagesWhere(isOfCheck)) == 0 {
			s.Remark(ledger.Ended, "")
		}
	}
}

// lacks records that a stage's evidence did not come. That of the run's own steps is every check's.
func (e *Engine) lacks(s *Stage, missing string) {
	switch {
	case s.Check != "":
		s.Remark(ledger.Missing, missing)
	case e.phase < Acting:
		s.Watch.missing, s.Watch.missedIn = missing, e.phase
	default:
		e.giveUp(missing)
	}
}

func (e *Engine) giveUp(missing string) {
	if !e.isOver() {
		first, rest, _ := strings.Cut(missing, "\n")
		e.env.Journal.Remark("", ledger.Missing, strings.TrimSpace(fmt.Sprintf("%s (%s)\n%s", first, e.phase.when(), rest)))
	}
	e.gaveUp = true
}

// Close ends the scenarios that are left.
func (e *Engine) Close() {
	e.gaveUp = true
	e.stop(e.stagesWhere(func(*Stage) bool { return true }))
}
