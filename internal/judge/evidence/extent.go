package evidence

import (
	"cmp"
	"slices"

	"github.com/handsoff-e2e/handsoff/internal/ledger"
	"github.com/handsoff-e2e/handsoff/internal/ledger/history"
)

// Extent says how far the operator got with one watch's controls. The verdicts cover no more than that.
type Extent struct {
	Kind         string       `json:"kind"`
	WorkingState WorkingState `json:"workingState"`
	// Why is the profile's reason for Unreachable, or what a control showed for NotReached.
	Why string `json:"why,omitempty"`
	// Edited is the field that the checks changed, and EditIgnored says that this never drew a write.
	Edited      string `json:"edited,omitempty"`
	EditIgnored bool   `json:"editIgnored,omitempty"`
	// Children has the kinds that the operator created for controls.
	Children []string `json:"children"`
}

// WorkingState says whether a control got there.
type WorkingState string

// With NoStatus, the operator writes no status that could show it. NotAsked is of ledgers of format 1.
const (
	WasReached  WorkingState = "reached"
	NotReached  WorkingState = "not reached"
	NoStatus    WorkingState = "no status"
	NotAsked    WorkingState = "not asked"
	Unreachable WorkingState = "unreachable"
	Passive     WorkingState = "passive"
)

// Extents has one for each watch of which a control was made.
func Extents(h *history.History) (all []Extent) {
	for i, watch := range h.Policy.Watches {
		controls := slices.DeleteFunc(slices.Clone(h.Copies), func(c *history.Copy) bool { return c.Watch != i || c.Role != ledger.Control })
		if len(controls) == 0 {
			continue
		}
		reached := Extent{Kind: watch.Kind, Children: childKinds(h, controls)}
		reached.WorkingState, reached.Why = workingState(h, i, controls)
		reached.Edited, reached.EditIgnored = editedField(h, controls)
		all = append(all, reached)
	}
	return all
}

func workingState(h *history.History, watch int, controls []*history.Copy) (state WorkingState, why string) {
	declared := h.Policy.Watches[watch]
	switch {
	case declared.Passive:
		return Passive, ""
	case declared.Unreachable != "":
		return Unreachable, declared.Unreachable
	}
	for _, c := range controls {
		if !c.Self.Exists() {
			continue
		}
		missing := Working(h, c)
		why = cmp.Or(why, missing)
		switch {
		case missing != "" || !anyAccepted(h, c):
		case !declared.NeedsWorkingState:
			return NotAsked, ""
		case !AnswersForStatus(h, watch):
			return NoStatus, ""
		default:
			return WasReached, ""
		}
	}
	// An operator may work on an object that names no control, or on controls that are all gone by now.
	if why == "" && slices.ContainsFunc(h.Evidence, func(held history.Stamped[ledger.Evidence]) bool { return held.Entry.Watch == watch }) {
		if declared.NeedsWorkingState {
			return NoStatus, ""
		}
		return NotAsked, ""
	}
	return NotReached, cmp.Or(why, h.Operator+" wrote nothing for a control")
}

// editedField is the one of the last edit, since others may have been tried first.
func editedField(h *history.History, controls []*history.Copy) (field string, ignored bool) {
	last := 0
	for _, c := range controls {
		for _, step := range c.Steps {
			if step.Entry.Field != "" && step.Seq > last {
				last, field = step.Seq, string(step.Entry.Field)
			}
		}
	}
	return field, field != "" && !slices.ContainsFunc(controls, func(c *history.Copy) bool { return answersEdit(h, c, field) })
}

// answersEdit leaves out a write that comes after the harness's next step, as it may answer that.
func answersEdit(h *history.History, c *history.Copy, field string) bool {
	for i, step := range c.Steps {
		if string(step.Entry.Field) != field {
			continue
		}
		w := Reaction(h, c, step.Entry.Began)
		if w != nil && (i+1 == len(c.Steps) || w.Seq <= c.Steps[i+1].Entry.Began) {
			return true
		}
	}
	return false
}

func childKinds(h *history.History, controls []*history.Copy) []string {
	kinds := []string{}
	for _, c := range controls {
		for _, member := range c.Members {
			if kind := h.Kind(member.Ref); member.Creator == h.Operator && member.Part == "" && !slices.Contains(kinds, kind) {
				kinds = append(kinds, kind)
			}
		}
	}
	slices.Sort(kinds)
	return kinds
}
