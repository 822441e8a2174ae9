package restart

import (
	"fmt"
	"slices"
	"strings"

	"github.com/handsoff-e2e/handsoff/internal/base/lists"
	"github.com/handsoff-e2e/handsoff/internal/judge/rule"
	"github.com/handsoff-e2e/handsoff/internal/ledger"
	"github.com/handsoff-e2e/handsoff/internal/ledger/history"
	"github.com/handsoff-e2e/handsoff/internal/ledger/policy"
)

// unseenChange is a creation or an edit that came while the operator was down, and that it has had its time for.
type unseenChange struct {
	control   *history.Copy
	step, due history.Stamped[ledger.Step]
	// usual is what such a change draws while the operator runs.
	usual reaction
}

func (u unseenChange) isEdit() bool { return u.step.Entry.Action == ledger.DownEdit }

var unseenChanges = rule.Once(func(run *rule.Run) (changes []unseenChange) {
	for _, c := range run.Copies {
		due, isDue := c.Step(ledger.Due)
		if !isDue {
			continue
		}
		if edit, edited := c.Step(ledger.DownEdit); edited {
			changes = append(changes, unseenChange{c, edit, due, usualForEdit(run, c.Watch)})
		} else if createdWhileDown(run, c) {
			creation, _ := c.Step(ledger.Create)
			changes = append(changes, unseenChange{c, creation, due, usualForCreation(run, c.Watch)})
		}
	}
	return changes
})

// missedChanges holds the operator to the same reaction for a change that it did not see happen.
func missedChanges(run *rule.Run) (findings []rule.Finding) {
	for _, u := range unseenChanges(run) {
		missed := u.missed(run)
		if len(missed) == 0 {
			continue
		}
		object, input, usually := run.ObjectOf(u.control.Object), "created", "a new one"
		if u.isEdit() {
			input, usually = "edited", "an edit"
		}
		finding := rule.Finding{Object: object, Message: fmt.Sprintf(
			"%s missed that %s was %s while it was down: for %s it writes to %s, and here it had not after %.0f s",
			run.Operator, object, input, usually, missed, (u.due.At - u.step.At).Seconds())}
		// One that only passes edits on to others' objects cannot tell a missed edit from none, and must not guess.
		onlyCompanions := lists.All(missed, func(t target) bool { return t.part == ledger.Companion })
		finding.Warning = onlyCompanions && len(usualForCreation(run, u.control.Watch)) == 0
		missedInput := policy.Signature{Target: policy.OnSample, Detail: input + " while it was down"}
		findings = append(findings, finding.At(u.due.Seq).About(u.control).Stating(missedInput))
	}
	return findings
}

func createdWhileDown(run *rule.Run, c *history.Copy) (down bool) {
	for _, process := range run.Processes {
		if process.Seq < c.Seq && process.Entry.Operator == run.Operator {
			down = process.Entry.Event == ledger.Stopped
		}
	}
	return down
}

// missed returns the part of the usual reaction that had not come when it was due.
func (u unseenChange) missed(run *rule.Run) reaction {
	writes := slices.DeleteFunc(writesAfter(run, u.control, u.step), func(w *history.Write) bool { return w.Seq > u.due.Seq })
	// A write that was refused shows that it noticed.
	done := reactionOf(run, u.control, writes, true)
	// Another value may call for work on another kind of child, as when a scale-down follows two scale-ups.
	answeredOtherwise := u.isEdit() && slices.ContainsFunc(done.without(u.usual), target.isChild)
	return slices.DeleteFunc(u.usual.without(done), func(t target) bool { return answeredOtherwise && t.isChild() })
}

func describeCatchUp(run *rule.Run, _ rule.Evidence) string {
	return "it reacted as usual to what changed while it was down: " + strings.Join(inputsTried(run), " and ")
}

func nothingToMiss(run *rule.Run, _ string) []string {
	switch {
	case len(unseenChanges(run)) == 0:
		return []string{"nothing was changed while " + run.Operator + " was down"}
	case len(inputsTried(run)) == 0:
		return []string{run.Operator + " had no usual reaction to such a change while it ran"}
	}
	return nil
}

// inputsTried names the changes that the operator could have missed.
func inputsTried(run *rule.Run) (inputs []string) {
	for _, u := range unseenChanges(run) {
		input := "a creation"
		if u.isEdit() {
			input = "an edit"
		}
		if len(u.usual) > 0 {
			inputs = append(inputs, input)
		}
	}
	return lists.SortedSet(inputs)
}
