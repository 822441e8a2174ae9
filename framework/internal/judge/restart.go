package judge

import (
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/handsoff-e2e/handsoff/framework/internal/base/pointer"
	"github.com/handsoff-e2e/handsoff/framework/internal/ledger"
	"github.com/handsoff-e2e/handsoff/framework/internal/ledger/history"
	"github.com/handsoff-e2e/handsoff/framework/internal/ledger/policy"
)

// firstRestart returns when the operator was first started again, and whether it was.
func firstRestart(h *history.History) (history.Moment, bool) {
	restart, restarted := h.Phase(ledger.PhaseRestart)
	for _, process := range h.Processes {
		if restarted && process.Seq > restart.Seq && process.Entry.Operator == h.Operator && process.Entry.Event == ledger.Started {
			return process.Moment, true
		}
	}
	return history.Moment{}, false
}

// lastRest returns the start of the last window before a restart.
func lastRest(h *history.History, restart history.Moment) (began history.Moment) {
	for _, phase := range h.Phases {
		if phase.Entry.Name == ledger.PhaseIdle && phase.Seq < restart.Seq {
			began = phase.Moment
		}
	}
	return began
}

// field is one of any object of a resource. With no path it stands for the object's creation or deletion.
type field struct {
	resource schema.GroupResource
	path     pointer.Pointer
}

func fieldsChangedBy(w *history.Write) []field {
	if w.Created() || w.Deletes() {
		return []field{{resource: w.Object.GroupResource()}}
	}
	var fields []field
	for _, change := range w.Changes() {
		fields = append(fields, field{w.Object.GroupResource(), change.Path})
	}
	return fields
}

// unchangedFindings finds what a restart changed for a control that had no input since before it.
// grows says that size has a finding of growth, of which more at a restart is no new fault.
func (u unrest) unchangedFindings(grows bool) []Finding {
	restart, restarted := firstRestart(u.History)
	if !restarted {
		return nil
	}
	found, restless := collector{h: u.History}, u.restlessFields(restart)
	for _, w := range u.writes {
		c := soleCopy(w)
		if w.Seq < restart.Seq || c == nil || !alters(w) || w.Object.IsEvent() || w.Object.IsLease() ||
			!u.restedSince(c, w, restart) || grows && addsBytes(w) {
			continue
		}
		if slices.ContainsFunc(fieldsChangedBy(w), func(f field) bool { return !restless[f] && !policy.Beats(u.Heartbeats(c), f.path) }) {
			found.add(w, Finding{Check: checkUnchanged, Fields: fieldsOf([]*history.Write{w}), Message: fmt.Sprintf(
				"after a restart with no change, %s %s %s", u.Operator, changed(w), objectOf(u.History, w.Target.Ref))})
		}
	}
	return found.done()
}

func changed(w *history.Write) string {
	if w.Created() || w.Deletes() {
		return did(w)
	}
	return "changed"
}

// restedSince reports whether nothing but the restart can have caused a write for a copy.
func (u unrest) restedSince(c *history.Copy, w *history.Write, restart history.Moment) bool {
	// What came after the last window began may not have been finished.
	idle := lastRest(u.History, restart)
	if c.Seq > idle.Seq {
		return false
	}
	for _, step := range c.Steps {
		// A restart may finish a deletion or the tidying up after a former match.
		tidies := step.Entry.Action == ledger.Delete || step.Entry.Action == ledger.Unmatch
		if step.Entry.Began < w.Seq && (tidies || step.Entry.Action.Sends() && step.Seq > idle.Seq) {
			return false
		}
	}
	namespace := u.Object(ledger.Ref{Resource: "namespaces", Name: w.Object.Namespace})
	inNewNamespace := namespace.Part != "" && (len(namespace.Versions) == 0 || namespace.Versions[0].Seq > idle.Seq)
	return !inNewNamespace && u.scene(subject{copy: c}).latestInput(w.Seq, restart) == restart
}

// restlessFields are those that the operator also changes without a restart: in a loop, or for another object's sake.
func (u unrest) restlessFields(restart history.Moment) map[field]bool {
	fields := map[field]bool{}
	add := func(w *history.Write) {
		for _, f := range fieldsChangedBy(w) {
			fields[f] = true
		}
	}
	for _, s := range slices.Concat(u.loops, u.bursts) {
		for _, b := range s.beats[len(s.beats)/2:] {
			add(b.Write)
		}
	}
	idle, _ := u.Phase(ledger.PhaseIdle)
	for _, w := range u.writes {
		if c := soleCopy(w); c != nil && c.Seq < idle.Seq && w.Seq > idle.Seq && w.Seq < restart.Seq && repeats(w, c.LastInputBefore(w.Seq), idle.Seq) {
			add(w)
		}
	}
	return fields
}

// repeats reports whether a write follows an earlier one to its object, for an input from before the entry idle.
func repeats(w *history.Write, input history.Stamped[ledger.Step], idle int) bool {
	at, _ := slices.BinarySearchFunc(w.Target.Writes, w.Seq, func(other *history.Write, seq int) int { return other.Seq - seq })
	return input.Seq < idle && at > 0 && w.Target.Writes[at-1].Seq > input.Entry.Began
}
