package loops

import (
	"fmt"
	"slices"

	"github.com/handsoff-e2e/handsoff/internal/judge/evidence"
	"github.com/handsoff-e2e/handsoff/internal/judge/rule"
	"github.com/handsoff-e2e/handsoff/internal/ledger"
	"github.com/handsoff-e2e/handsoff/internal/ledger/history"
)

// EditsIgnored names the watches on which no edit of a control drew a write or an Event, so that there was nothing to count.
func EditsIgnored(run *rule.Run, _ string) (reasons []string) {
	for i, watch := range run.Policy.Watches {
		made, reactions := stepsOn(run, i, ledger.Edit, ledger.SeriesEdit, ledger.Rehearsal)
		if made && len(reactions) == 0 && !watch.Passive {
			reasons = append(reasons, fmt.Sprintf("no edit of a %s drew a write; name a field that %s acts on with `change`", watch.Kind, run.Operator))
		}
	}
	return reasons
}

// SlowEditIgnored names the watches on which there was no reply to hold back.
func SlowEditIgnored(run *rule.Run, _ string) (reasons []string) {
	anyMade := false
	for i, watch := range run.Policy.Watches {
		made, reactions := stepsOn(run, i, ledger.SlowEdit)
		anyMade = anyMade || made
		// The recorder holds back only the replies to writes that name the control.
		if made && !slices.ContainsFunc(reactions, func(w *history.Write) bool { return len(w.Concerns) > 0 }) {
			reasons = append(reasons, fmt.Sprintf("%s wrote nothing for the %s after its edit, so no reply was held back", run.Operator, watch.Kind))
		}
	}
	if !anyMade {
		return []string{"no control was left to edit, so no reply was held back"}
	}
	return reasons
}

// stepsOn reports whether a control of the watch got one of the steps, and lists the first write after each by the process that ran then.
func stepsOn(run *rule.Run, watch int, actions ...ledger.Action) (made bool, reactions []*history.Write) {
	controls := slices.DeleteFunc(slices.Clone(run.Copies), func(c *history.Copy) bool { return c.Watch != watch || c.Role != ledger.Control })
	answersCreations := slices.ContainsFunc(controls, func(c *history.Copy) bool {
		first := evidence.Reaction(run.History, c, 0)
		return first != nil && c.LastInputBefore(first.Seq).Entry.Action == ledger.Create
	})
	for _, c := range controls {
		isSuch := func(step history.Stamped[ledger.Step]) bool {
			return step.Entry.Object == c.Object && slices.Contains(actions, step.Entry.Action)
		}
		made = made || slices.ContainsFunc(c.Steps, isSuch)
		// What follows a step that overtook the answer to the creation may be that answer.
		answer := evidence.Reaction(run.History, c, 0)
		first := slices.IndexFunc(c.Steps, func(step history.Stamped[ledger.Step]) bool {
			return isSuch(step) && answer != nil && (!answersCreations || answer.Seq <= step.Entry.Began)
		})
		if first < 0 {
			continue
		}
		began := c.Steps[first].Entry.Began
		if reaction := evidence.Reaction(run.History, c, began); reaction != nil && reaction.Process <= began {
			reactions = append(reactions, reaction)
		}
	}
	return made, reactions
}
