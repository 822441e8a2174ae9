package restart

import (
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/handsoff-e2e/handsoff/framework/internal/base/pointer"
	"github.com/handsoff-e2e/handsoff/framework/internal/judge/rule"
	"github.com/handsoff-e2e/handsoff/framework/internal/judge/rules/loops"
	"github.com/handsoff-e2e/handsoff/framework/internal/judge/rules/scope"
	"github.com/handsoff-e2e/handsoff/framework/internal/judge/rules/size"
	"github.com/handsoff-e2e/handsoff/framework/internal/ledger"
	"github.com/handsoff-e2e/handsoff/framework/internal/ledger/history"
	"github.com/handsoff-e2e/handsoff/framework/internal/ledger/policy"
)

// changesAtRestart finds what a restart changed for a control that had no input since before it.
func changesAtRestart(run *rule.Run) []rule.Finding {
	restart, restarted := firstRestart(run)
	if !restarted {
		return nil
	}
	found, changeAnyway := run.NewCollector(), fieldsThatChangeAnyway(run, restart)
	// Where size has found growth, more of it at a restart is no new fault.
	grows := size.Grows(run)
	for _, w := range scope.Sort(run).Allowed {
		c := w.SoleCopy()
		if w.Seq < restart.Seq || c == nil || !w.Alters() || w.Object.IsEvent() || w.Object.IsLease() ||
			!restedSince(run, c, w, restart) || grows && w.AddsBytes() {
			continue
		}
		if slices.ContainsFunc(fieldsChangedBy(w), func(f field) bool { return !changeAnyway[f] && !policy.Beats(run.Heartbeats(c), f.path) }) {
			found.Add(w, rule.Finding{Fields: rule.FieldsOf([]*history.Write{w}), Message: fmt.Sprintf(
				"after a restart with no change, %s %s %s", run.Operator, changed(w), run.ObjectOf(w.Target.Ref))})
		}
	}
	return found.Findings()
}

// firstRestart returns when the operator was first started again, and whether it was.
func firstRestart(run *rule.Run) (history.Moment, bool) {
	restart, restarted := run.Phase(ledger.PhaseRestart)
	for _, process := range run.Processes {
		if restarted && process.Seq > restart.Seq && process.Entry.Operator == run.Operator && process.Entry.Event == ledger.Started {
			return process.Moment, true
		}
	}
	return history.Moment{}, false
}

// lastRest returns the start of the last window before a restart.
func lastRest(run *rule.Run, restart history.Moment) (began history.Moment) {
	for _, phase := range run.Phases {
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

func changed(w *history.Write) string {
	if w.Created() || w.Deletes() {
		return rule.Did(w)
	}
	return "changed"
}

// restedSince reports whether nothing but the restart can have caused a write for a copy.
func restedSince(run *rule.Run, c *history.Copy, w *history.Write, restart history.Moment) bool {
	// What came after the last window began may not have been finished.
	idle := lastRest(run, restart)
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
	namespace := run.Object(ledger.Ref{Resource: "namespaces", Name: w.Object.Namespace})
	inNewNamespace := namespace.Part != "" && (len(namespace.Versions) == 0 || namespace.Versions[0].Seq > idle.Seq)
	return !inNewNamespace && !loops.In(run).OthersActed(c, restart, w.Seq)
}

// fieldsThatChangeAnyway are those that the operator also changes without a restart: in a loop, or for another object's sake.
func fieldsThatChangeAnyway(run *rule.Run, restart history.Moment) map[field]bool {
	fields := map[field]bool{}
	add := func(w *history.Write) {
		for _, f := range fieldsChangedBy(w) {
			fields[f] = true
		}
	}
	for _, s := range slices.Concat(loops.In(run).Loops, loops.In(run).Bursts) {
		for _, w := range s.Repeated() {
			add(w)
		}
	}
	idle, _ := run.Phase(ledger.PhaseIdle)
	for _, w := range scope.Sort(run).Allowed {
		if c := w.SoleCopy(); c != nil && c.Seq < idle.Seq && w.Seq > idle.Seq && w.Seq < restart.Seq && repeats(w, c.LastInputBefore(w.Seq), idle.Seq) {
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
