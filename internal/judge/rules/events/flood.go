package events

import (
	"github.com/handsoff-e2e/handsoff/internal/judge/rule"
	"github.com/handsoff-e2e/handsoff/internal/judge/rules/loops"
	"github.com/handsoff-e2e/handsoff/internal/judge/rules/scope"
	"github.com/handsoff-e2e/handsoff/internal/ledger"
	"github.com/handsoff-e2e/handsoff/internal/ledger/history"
)

// eventsCarried is how many Events of one change may come after the next, as a rate limit holds them up.
const eventsCarried = 5

// Floods returns, for each copy that has one, the Events of the first change that drew too many.
func Floods(run *rule.Run) [][]*history.Write {
	return floodsBut(run, func(*history.Write) bool { return false })
}

// floodsBut does not count the Events that leftOut picks.
func floodsBut(run *rule.Run, leftOut func(*history.Write) bool) (floods [][]*history.Write) {
	var flooded []*tally
	tallies := map[*history.Copy]*tally{}
	for _, w := range scope.Sort(run).Allowed {
		about := w.SoleCopy()
		if about == nil || loops.In(run).FollowsFromRefusal(w) || w.Response.Injected || w.Object.IsEvent() && leftOut(w) {
			continue
		}
		if tallies[about] == nil {
			tallies[about] = &tally{run: run, about: about, changes: 1}
		}
		if t := tallies[about]; !t.flooded && t.add(w) {
			flooded = append(flooded, t)
		} else if t.flooded {
			t.extend(w)
		}
	}
	for _, t := range flooded {
		floods = append(floods, t.events)
	}
	return floods
}

// tally counts the Events about a copy since its last change.
type tally struct {
	run   *rule.Run
	about *history.Copy
	// changes and byOthers count the inputs so far.
	changes, byOthers int
	events            []*history.Write
	// spare is how many Events beyond the limit have a reason of their own.
	spare    int
	failures loops.Failures
	// inPass counts the Events since the last failure.
	inPass  int
	flooded bool
}

// add takes the operator's next write for the copy, and reports whether that makes a flood.
func (t *tally) add(w *history.Write) bool {
	analysis := loops.In(t.run)
	if changes := changesBefore(t.run, t.about, w.Seq); changes > t.changes {
		t.changes, t.spare = changes, max(0, t.spare+eventsCarried*(changes-t.changes)-len(t.events))
		t.startAnew()
	}
	if byOthers := analysis.OthersInputs(t.about, w.Seq); byOthers > t.byOthers {
		t.byOthers = byOthers
		t.startAnew()
	}
	switch {
	case w.Object.IsEvent() && w.Part == "":
		if len(t.events) > 0 && analysis.OthersChanged(t.about, t.events[len(t.events)-1].Seq, w.Seq) {
			// It may tell of what another controller has just done.
			t.spare++
		}
		t.events = append(t.events, w)
		t.inPass++
	case w.Created():
		// One for each child is no flood, however many children there are.
		t.spare++
	}
	_, limit := t.run.Policy.PerChange(t.about.Watch)
	t.flooded = t.inPass > limit+t.spare || len(t.events) > limit+t.spare && !t.areRetries()
	if t.failures.Add(w) {
		t.inPass = 0
	}
	return t.flooded
}

// extend adds the rest of a flood, so that its whole size is known.
func (t *tally) extend(w *history.Write) {
	isSameChange := changesBefore(t.run, t.about, w.Seq) == t.changes && loops.In(t.run).OthersInputs(t.about, w.Seq) == t.byOthers
	if isSameChange && w.Object.IsEvent() && w.Part == "" {
		t.events = append(t.events, w)
	}
}

func (t *tally) startAnew() { t.events, t.failures, t.inPass = nil, loops.Failures{}, 0 }

// areRetries reports whether the Events come from a reconcile that keeps failing, and no faster than a back-off allows.
func (t *tally) areRetries() bool {
	return t.failures.BackOff(t.events[len(t.events)-1].At - t.events[0].At)
}

// changesBefore counts what has given the operator a reason to look at a copy.
func changesBefore(run *rule.Run, about *history.Copy, seq int) (count int) {
	for _, step := range about.Steps {
		if step.Entry.Began < seq && step.Entry.Action.Sends() {
			count++
		}
	}
	for _, process := range run.Processes {
		if process.Seq > about.Seq && process.Seq < seq && process.Entry.Event == ledger.Started {
			count++
		}
	}
	for _, trial := range run.Trials {
		if trial.Seq > about.Seq && trial.Seq < seq {
			count++
		}
	}
	return count
}
