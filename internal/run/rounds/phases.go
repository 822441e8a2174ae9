package rounds

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/handsoff-e2e/handsoff/internal/judge/evidence"
	"github.com/handsoff-e2e/handsoff/internal/ledger"
	"github.com/handsoff-e2e/handsoff/internal/ledger/history"
	"github.com/handsoff-e2e/handsoff/internal/run/fixture"
)

// The runner calls the exported methods of this file in their order. Each does nothing once the run can show no more.

// Plan takes the run's scenarios, and reports whether one of them needs the earlier release.
func (e *Engine) Plan(scenarios []Scenario) (needsEarlierRelease bool) {
	e.scenarios = scenarios
	e.addAll(Planning, func(scenario Scenario) bool { return scenario.Seeds })
	e.play(Planning)
	return len(e.stagesWhere(func(s *Stage) bool { return s.next.phase == Earlier })) > 0
}

func (e *Engine) addAll(phase Phase, chosen func(Scenario) bool) {
	for _, scenario := range e.scenarios {
		for _, watch := range e.watches {
			if chosen(scenario) {
				e.add(scenario, watch, phase)
			}
		}
	}
}

// PlayEarlier is for the time in which the earlier release runs, or would if it had not failed to start.
func (e *Engine) PlayEarlier(failure error) {
	if failure != nil {
		inVain := e.stagesWhere(func(s *Stage) bool { return s.next.phase == Earlier })
		for _, s := range inVain {
			s.missing = failure.Error()
		}
		e.stop(inVain)
	}
	e.play(Earlier)
}

// Seed prepares the watches for the installed operator, and has the scenarios make what is to predate it.
func (e *Engine) Seed() error {
	for _, watch := range e.watches {
		prepared, err := e.env.Factory.Watch(e.ctx, watch.Index)
		if err != nil {
			return err
		}
		watch.Watch, e.holders[prepared.First.Ref] = prepared, prepared.First
	}
	e.play(Seeding)
	return nil
}

// Start waits for the launched operator to work on a control of each watch. It returns those on which it does.
func (e *Engine) Start() (working []*fixture.Watch) {
	for _, watch := range e.watches {
		e.add(Scenario{Run: tryFirstControl}, watch, starting)
	}
	e.play(starting)
	for _, watch := range e.live() {
		working = append(working, watch.Watch)
	}
	return working
}

// Learn finds the operator's pace, and leaves out the watches on which it does not work.
// The run is then inconclusive, but the checks still give their verdicts on the others.
func (e *Engine) Learn() {
	e.play(observing)
	e.play(choosingEdit)
	if len(e.live()) == 0 {
		e.phase = e.watches[0].missedIn
		e.giveUp(e.watches[0].missing)
	}
	for _, watch := range e.watches {
		if watch.missing != "" && !e.isOver() {
			text := fmt.Sprintf("watches[%d] (%s) is not tested: %s", watch.Index, watch.Spec.Kind.Kind, watch.missing)
			e.env.Journal.Remark(ledger.OperatorDeployed, ledger.Missing, text)
		}
	}
}

func (e *Engine) live() []*Watch {
	return slices.DeleteFunc(slices.Clone(e.watches), func(watch *Watch) bool { return watch.missing != "" })
}

// Act runs the scenarios, and watches a window with no input. If that shows their rests to have been too short, they run again.
func (e *Engine) Act() {
	canRunAgain := func(scenario Scenario) bool { return !scenario.Seeds }
	for detail := "running the checks"; !e.isOver(); {
		e.progress.Enter(ledger.PhaseAct, detail)
		assumed := history.Read(e.env.Journal, e.activity.learnt)
		e.addAll(Acting, canRunAgain)
		e.actAndWatch()
		shown := history.Read(e.env.Journal, e.activity.learnt)
		if shown.afterCreation <= assumed.afterCreation && shown.afterEdit <= assumed.afterEdit || e.isOver() {
			break
		}
		e.stop(e.stagesWhere(func(s *Stage) bool { return canRunAgain(s.scenario) }))
		refutation := ledger.Refutation{Pause: shown.longest()}
		for _, scenario := range e.scenarios {
			if canRunAgain(scenario) {
				refutation.Checks = append(refutation.Checks, scenario.ID)
			}
		}
		e.env.Journal.Record(ledger.Entry{Refutation: &refutation})
		detail = fmt.Sprintf("work came after a rest, so the checks run again with pauses of up to %s", roughly(refutation.Pause))
	}
	e.leaveWindow()
}

func roughly(length time.Duration) time.Duration { return length.Round(100 * time.Millisecond) }

func (e *Engine) actAndWatch() {
	e.play(Acting)
	e.playWitnesses(Acting, e.live())
	if !e.isOver() {
		e.progress.Enter(ledger.PhaseIdle, fmt.Sprintf("watching for late writes for %s", roughly(e.limits().Window)))
		e.settle(round{window: true})
	}
}

func (e *Engine) playWitnesses(phase Phase, watches []*Watch) {
	for _, watch := range watches {
		e.add(Scenario{Run: witness}, watch, phase)
	}
	e.play(phase)
}

// leaveWindow shows that the operator did not sleep through the first one, and lets the scenarios that waited for it end.
func (e *Engine) leaveWindow() {
	e.play(OnlyDecoys)
	e.step(AfterWindow, round{probeAll: true})
	e.play(AfterWindow)
}

// step is one round of a phase.
func (e *Engine) step(phase Phase, r round) {
	if e.phase = phase; !e.isOver() {
		r.acted, _ = e.due()
		e.act(r.acted)
		e.settle(r)
	}
}

// Replay runs the scenario of each doubt once more, alone. It comes before the restart, since a first process may be like no other.
func (e *Engine) Replay(doubts []evidence.Doubt) {
	if len(doubts) == 0 || e.isOver() {
		return
	}
	var checks []string
	var replays []*Stage
	for _, doubt := range doubts {
		checks = append(checks, doubt.Check)
		i := slices.IndexFunc(e.scenarios, func(scenario Scenario) bool { return scenario.ID == doubt.Scenario })
		isAdded := func(s *Stage) bool { return s.Check == doubt.Scenario && s.Watch.Index == doubt.Watch }
		if i >= 0 && !slices.ContainsFunc(replays, isAdded) {
			replay := e.add(e.scenarios[i], e.watches[doubt.Watch], Acting)
			replay.isReplay, replay.next.alone = true, true
			replays = append(replays, replay)
		}
	}
	checks = slices.Compact(slices.Sorted(slices.Values(checks)))
	e.progress.Enter(ledger.PhaseConfirm, "trying again on fresh controls: "+strings.Join(checks, ", "))
	e.actAndWatch()
	e.leaveWindow()
	e.stop(e.stagesWhere(func(s *Stage) bool { return s.isReplay }))
	e.settle(round{probeAll: true})
	// A replay that was cut short clears nothing.
	if !e.isOver() && !slices.ContainsFunc(replays, func(s *Stage) bool { return s.missing != "" }) {
		for _, check := range checks {
			e.env.Journal.Remark(check, ledger.ShownAgain, "")
		}
	}
}

// Restart stops the operator, starts it again, and watches the new process for a window.
func (e *Engine) Restart() error {
	if e.isOver() {
		return nil
	}
	e.progress.Enter(ledger.PhaseRestart, e.env.Profile.Operator.Name+", then watching again")
	e.phase = Down
	acted, _ := e.due()
	err := e.env.Restart(e.ctx, StopGrace, func() error {
		e.act(acted)
		return nil
	})
	if err != nil {
		return err
	}
	if slices.ContainsFunc(e.live(), func(watch *Watch) bool { return !watch.answersCreations && !watch.Spec.Passive }) {
		// To the new process, a probe that came before its first look would be a creation.
		e.awaitRest(round{acted: acted}, nil, nil)
	}
	e.settle(round{acted: acted, probeAll: true})
	e.step(LastWindow, round{window: true})
	return nil
}

// Finish shows that the operator did not sleep through that window either, and runs every scenario to its end.
func (e *Engine) Finish() {
	e.step(Ending, round{probeAll: true})
	e.play(Ending)
	e.playWitnesses(Ending, slices.DeleteFunc(e.live(), func(watch *Watch) bool { return !watch.HasFixedName() }))
	if len(e.stagesWhere(func(s *Stage) bool { return s.next.phase == Last })) > 0 && !e.isOver() {
		e.progress.Enter(ledger.PhaseDeep, "the checks that need the operator to themselves, one at a time")
		e.removeFinishedControls()
		e.play(Last)
	}
}
