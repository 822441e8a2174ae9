package judge

import (
	"fmt"
	"slices"
	"strings"

	"github.com/handsoff-e2e/handsoff/framework/internal/judge/evidence"
	"github.com/handsoff-e2e/handsoff/framework/internal/ledger"
	"github.com/handsoff-e2e/handsoff/framework/internal/ledger/history"
)

// eventsCarried is how many Events of one change may come after the next, as a rate limit holds them up.
const eventsCarried = 5

// floods returns, for each copy that has one, the Events of the first change that drew too many.
func (c conduct) floods() [][]*history.Write {
	type tally struct {
		change, spare int
		events        []*history.Write
	}
	tallies := map[*history.Copy]*tally{}
	stuck := c.stuckObjects()
	var floods [][]*history.Write
	for _, w := range c.writes {
		about := soleCopy(w)
		if about == nil || stuck.explains(w) || w.Response.Injected {
			continue
		}
		if tallies[about] == nil {
			tallies[about] = &tally{change: 1}
		}
		t := tallies[about]
		if t.change < 0 {
			continue
		}
		if change := c.changesBefore(about, w.Seq); change > t.change {
			t.change, t.spare, t.events = change, max(0, t.spare+eventsCarried*(change-t.change)-len(t.events)), nil
		}
		_, limit := c.Policy.PerChange(about.Watch)
		switch {
		case w.Object.IsEvent() && w.Part == "":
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
func (c conduct) changesBefore(about *history.Copy, seq int) (count int) {
	for _, step := range about.Steps {
		if step.Entry.Began < seq && step.Entry.Action.Sends() {
			count++
		}
	}
	for _, process := range c.Processes {
		if process.Seq > about.Seq && process.Seq < seq && process.Entry.Event == ledger.Started {
			count++
		}
	}
	for _, trial := range c.Trials {
		if trial.Seq > about.Seq && trial.Seq < seq {
			count++
		}
	}
	return count
}

func (c conduct) floodFindings(looping evidence.Habits) []Finding {
	found := collector{h: c.History}
	for _, flood := range c.floods() {
		if about := soleCopy(flood[0]); !looping[evidence.HabitOf(flood[0])] {
			_, limit := c.Policy.PerChange(about.Watch)
			object := objectOf(c.History, about.Object)
			found.addAll(flood, Finding{Check: checkEventsPerChange, Object: object, Message: fmt.Sprintf(
				"%s posted %d Events%s for one change, over limits.eventsPerChange of %d, about %s", c.Operator, len(flood), reasonsOf(flood), limit, object)})
		}
	}
	return found.done()
}

func reasonsOf(events []*history.Write) string {
	var reasons []string
	for _, w := range events {
		if w.Reason != "" && len(reasons) < changesShown && !slices.Contains(reasons, w.Reason) {
			reasons = append(reasons, w.Reason)
		}
	}
	if reasons == nil {
		return ""
	}
	return " (" + strings.Join(reasons, ", ") + ")"
}
