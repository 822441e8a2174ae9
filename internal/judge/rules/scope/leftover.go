package scope

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/handsoff-e2e/handsoff/internal/judge/rule"
	"github.com/handsoff-e2e/handsoff/internal/ledger"
	"github.com/handsoff-e2e/handsoff/internal/ledger/history"
	"github.com/handsoff-e2e/handsoff/internal/ledger/policy"
)

// mayBeLeftoverWork takes a write that came just after a control left the filter. A reconcile that began
// earlier does what the operator does for any match. Anything else is its answer to the exit.
func (s scope) mayBeLeftoverWork(w *history.Write, c *history.Copy) bool {
	exit, left := c.Step(ledger.Unmatch)
	if !left || w.Seq < exit.Entry.Began || !s.hadOnlyUsualInputs(c, exit) {
		return true
	}
	usual := usualWorkOf(s.Run)
	return !slices.ContainsFunc(effectsOf(s.Run, w, c), func(e fieldEffect) bool { return !usual.includes(e) })
}

// hadOnlyUsualInputs reports whether other controls show all that the operator may still have had to do for this one.
func (s scope) hadOnlyUsualInputs(c *history.Copy, exit history.Stamped[ledger.Step]) bool {
	lastInput := 0
	for _, step := range c.Steps {
		if step.Seq >= exit.Seq {
			break
		}
		if len(step.Entry.Planted) > 0 {
			return false
		}
		lastInput = step.Entry.Began
	}
	return slices.ContainsFunc(c.Writes, func(w *history.Write) bool {
		return w.Operator == s.Operator && w.Seq > lastInput && w.Seq <= exit.Entry.Began
	})
}

// fieldEffect is what a write did to one field. With no path, it created or deleted the object.
type fieldEffect struct {
	fieldOperation
	value uint32
}

type fieldOperation struct {
	resource schema.GroupResource
	path     string
	removes  bool
}

func effectsOf(run *rule.Run, w *history.Write, c *history.Copy) (effects []fieldEffect) {
	resource := w.Object.GroupResource()
	if w.Alters() && (w.Created() || w.Deletes()) {
		return []fieldEffect{{fieldOperation: fieldOperation{resource: resource, removes: w.Deletes()}}}
	}
	for _, change := range w.Changes() {
		if change.Substantial() && !ledger.IsHarnessMark(string(change.Path)) && !policy.Beats(run.Heartbeats(c), change.Path) {
			path := strings.ReplaceAll(string(change.Path), c.Token, "")
			effects = append(effects, fieldEffect{fieldOperation{resource, path, change.Op == ledger.Remove}, change.Value})
		}
	}
	return effects
}

// usualWork is what the operator does for controls that match.
type usualWork map[fieldOperation]*usualValues

type usualValues struct {
	// values are those that the oldest control got. varies says that a later one got another, so that any may follow.
	oldest *history.Copy
	values map[uint32]bool
	varies bool
}

var usualWorkOf = rule.Once(func(run *rule.Run) usualWork {
	usual := usualWork{}
	for _, c := range run.Copies {
		exit, left := c.Step(ledger.Unmatch)
		for _, w := range c.Writes {
			if c.Role == ledger.Decoy || w.Operator != run.Operator || left && w.Seq > exit.Entry.Began || !slices.Contains(w.Related, c) {
				continue
			}
			for _, e := range effectsOf(run, w, c) {
				usual.add(c, e)
			}
		}
	}
	return usual
})

func (u usualWork) add(c *history.Copy, e fieldEffect) {
	known := u[e.fieldOperation]
	if known == nil {
		known = &usualValues{oldest: c, values: map[uint32]bool{}}
		u[e.fieldOperation] = known
	}
	if c == known.oldest {
		known.values[e.value] = true
	}
	known.varies = known.varies || !known.values[e.value]
}

func (u usualWork) includes(e fieldEffect) bool {
	known := u[e.fieldOperation]
	return known != nil && (known.varies || known.values[e.value])
}
