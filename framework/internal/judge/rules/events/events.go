// Package events judges whether the operator posts Events for what happens, and not for each pass.
package events

import (
	"fmt"
	"slices"

	"github.com/dustin/go-humanize/english"

	"github.com/handsoff-e2e/handsoff/framework/internal/judge/rule"
	"github.com/handsoff-e2e/handsoff/framework/internal/judge/rules/loops"
	"github.com/handsoff-e2e/handsoff/framework/internal/judge/rules/scope"
	"github.com/handsoff-e2e/handsoff/framework/internal/ledger"
	"github.com/handsoff-e2e/handsoff/framework/internal/ledger/history"
)

// Family judges every Event of the run.
var Family = rule.Family{
	Name:                   "events",
	NeedsDeletionsToFinish: true,
	Checks: []rule.Check{
		{ID: "events/idle", Rule: idleEvents, Pass: describeRest, RestsOnTiming: true},
		{ID: "events/per-change", Rule: floodFindings, Pass: describeCount, NotExercised: loops.EditsIgnored, RestsOnTiming: true},
	},
}

func idleEvents(run *rule.Run) []rule.Finding {
	found := loops.In(run)
	return slices.Concat(found.Findings((*loops.Sequence).IsEvents), found.TimerWarnings((*loops.Sequence).IsEvents))
}

func describeRest(run *rule.Run, _ rule.Evidence) string {
	return fmt.Sprintf("its Events stopped in %.1f s with no input", loops.LongestWithoutInput(run))
}

func describeCount(run *rule.Run, _ rule.Evidence) string {
	events := slices.DeleteFunc(run.OwnWrites(run.Writes), func(w *history.Write) bool { return !w.Object.IsEvent() })
	return english.Plural(len(events), "Event", "") + " in the whole run"
}

func floodFindings(run *rule.Run) []rule.Finding {
	found := run.NewCollector()
	for _, flood := range Floods(run) {
		if about := flood[0].SoleCopy(); !loops.In(run).IsLooping(flood[0]) {
			_, limit := run.Policy.PerChange(about.Watch)
			object := run.ObjectOf(about.Object)
			found.AddAll(flood, rule.Finding{Object: object, Message: fmt.Sprintf(
				"%s posted %d Events%s for one change, over limits.eventsPerChange of %d, about %s",
				run.Operator, len(flood), loops.ReasonsOf(flood), limit, object)})
		}
	}
	return found.Findings()
}

// eventsCarried is how many Events of one change may come after the next, as a rate limit holds them up.
const eventsCarried = 5

// Floods returns, for each copy that has one, the Events of the first change that drew too many.
func Floods(run *rule.Run) [][]*history.Write {
	type tally struct {
		change, byOthers, spare int
		events                  []*history.Write
	}
	tallies := map[*history.Copy]*tally{}
	var floods [][]*history.Write
	for _, w := range scope.Sort(run).Allowed {
		about := w.SoleCopy()
		if about == nil || loops.In(run).FollowsFromRefusal(w) || w.Response.Injected {
			continue
		}
		if tallies[about] == nil {
			tallies[about] = &tally{change: 1}
		}
		t := tallies[about]
		if t.change < 0 {
			continue
		}
		if change := changesBefore(run, about, w.Seq); change > t.change {
			t.change, t.spare, t.events = change, max(0, t.spare+eventsCarried*(change-t.change)-len(t.events)), nil
		}
		if byOthers := loops.In(run).OthersInputs(about, w.Seq); byOthers > t.byOthers {
			t.byOthers, t.events = byOthers, nil
		}
		_, limit := run.Policy.PerChange(about.Watch)
		switch {
		case w.Object.IsEvent() && w.Part == "":
			if len(t.events) > 0 && loops.In(run).OthersChanged(about, t.events[len(t.events)-1].Seq, w.Seq) {
				// It may tell of what another controller has just done.
				t.spare++
			}
			t.events = append(t.events, w)
		case w.Created():
			// One for each child is no flood, however many children there are.
			t.spare++
		}
		if len(t.events) > limit+t.spare {
			floods, t.change = append(floods, t.events), -1
		}
	}
	return floods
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
