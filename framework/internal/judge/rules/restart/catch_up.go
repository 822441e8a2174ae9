package restart

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/handsoff-e2e/handsoff/framework/internal/judge/evidence"
	"github.com/handsoff-e2e/handsoff/framework/internal/judge/rule"
	"github.com/handsoff-e2e/handsoff/framework/internal/ledger"
	"github.com/handsoff-e2e/handsoff/framework/internal/ledger/history"
	"github.com/handsoff-e2e/handsoff/framework/internal/ledger/policy"
)

// missedChanges holds the operator to the same reaction for a change that it did not see happen.
func missedChanges(run *rule.Run) (findings []rule.Finding) {
	for _, c := range run.Copies {
		due, isDue := c.Step(ledger.Due)
		step, edited := c.Step(ledger.DownEdit)
		if !isDue || !edited && !evidence.CreatedWhileDown(run.History, c) {
			continue
		}
		creation, expected := rehearsed(run, c.Watch)
		input, usually := "edited", "an edit"
		if !edited {
			step, _ = c.Step(ledger.Create)
			expected, input, usually = creation, "created", "a new one"
		}
		done := reactionTo(run, c, step, true)
		missed := slices.DeleteFunc(slices.Sorted(maps.Keys(expected)), func(what string) bool { return done[what] })
		if len(missed) == 0 {
			continue
		}
		object := run.ObjectOf(c.Object)
		finding := rule.Finding{Object: object, Message: fmt.Sprintf(
			"%s missed that %s was %s while it was down: for %s it writes to %s, and here it had not after %.0f s",
			run.Operator, object, input, usually, strings.Join(missed, " and "), (due.At - step.At).Seconds())}
		// One that only passes edits on to others' objects cannot tell a missed edit from none, and must not guess.
		missedOwn := slices.ContainsFunc(missed, func(what string) bool { return !strings.HasPrefix(what, "its companion") })
		finding.Warning = len(creation) == 0 && !missedOwn
		findings = append(findings, finding.At(0))
	}
	return findings
}

func nothingToMiss(run *rule.Run, _ string) (reasons []string) {
	for watch := range run.Policy.Watches {
		if creation, edit := rehearsed(run, watch); edit != nil && len(creation)+len(edit) == 0 {
			reasons = append(reasons, run.Operator+" changed nothing for a new control or for edits while it ran")
		}
	}
	return reasons
}

// reaction is what the operator changed for one input, such as "its child ConfigMap".
type reaction map[string]bool

// reactionTo returns what the operator did for a copy between one of its steps and the next. With tried, a refused write counts.
func reactionTo(run *rule.Run, c *history.Copy, step history.Stamped[ledger.Step], tried bool) reaction {
	done := reaction{}
	for _, w := range run.OwnWrites(c.Writes) {
		matters := slices.ContainsFunc(w.Changes(), func(change ledger.Change) bool {
			return change.Substantial() && !policy.Beats(run.Heartbeats(c), change.Path)
		})
		if w.Seq < step.Entry.Began || w.Object.IsEvent() || !matters && !w.Created() && (w.Response.OK() || !tried) || !follows(w, c, step) {
			continue
		}
		switch {
		case w.Part == ledger.Self && w.Subresource == "":
			done["it"] = true
		case w.Part == ledger.Self:
			done["its "+w.Subresource] = true
		case w.Part == ledger.Companion:
			done["its companion "+run.Kind(w.Object)] = true
		default:
			done["its child "+run.Kind(w.Object)] = true
		}
	}
	return done
}

// follows reports whether no edit lies between a step and a write. Setting a status is part of a creation.
func follows(w *history.Write, c *history.Copy, step history.Stamped[ledger.Step]) bool {
	return !slices.ContainsFunc(c.Steps, func(later history.Stamped[ledger.Step]) bool {
		return later.Seq > step.Seq && later.Entry.Began < w.Seq && (later.Entry.Action == ledger.Rehearsal || later.Entry.Action == ledger.DownEdit)
	})
}

// rehearsed returns what the operator does, while it runs, for a creation and for any edit. It takes two edits to
// tell the latter, since an operator may act only when a value rises.
func rehearsed(run *rule.Run, watch int) (creation, edit reaction) {
	for _, c := range run.Copies {
		created, _ := c.Step(ledger.Create)
		for _, step := range c.Steps {
			if c.Watch != watch || step.Entry.Action != ledger.Rehearsal {
				continue
			}
			done := reactionTo(run, c, step, false)
			if edit == nil {
				creation, edit = reactionTo(run, c, created, false), done
			}
			maps.DeleteFunc(edit, func(what string, _ bool) bool { return !done[what] })
		}
	}
	return creation, edit
}
