package restart

import (
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/handsoff-e2e/handsoff/internal/base/pointer"
	"github.com/handsoff-e2e/handsoff/internal/judge/rule"
	"github.com/handsoff-e2e/handsoff/internal/judge/rules/loops"
	"github.com/handsoff-e2e/handsoff/internal/judge/rules/scope"
	"github.com/handsoff-e2e/handsoff/internal/judge/rules/size"
	"github.com/handsoff-e2e/handsoff/internal/ledger"
	"github.com/handsoff-e2e/handsoff/internal/ledger/history"
	"github.com/handsoff-e2e/handsoff/internal/ledger/policy"
)

// changesAtRestart finds what a restart changed for a control that had no input since before it.
func changesAtRestart(run *rule.Run) []rule.Finding {
	found := run.NewCollector()
	for _, r := range restarts(run) {
		writes := r.unprompted(run)
		lost := r.lostWork(run, writes)
		for _, w := range writes {
			refused := lost[w.SoleCopy()]
			switch {
			case refused == nil:
				found.Add(w, rule.Finding{Fields: rule.FieldsOf([]*history.Write{w}), Message: fmt.Sprintf(
					"after a restart with no change, %s %s %s", run.Operator, changed(w), run.ObjectOf(w.Target.Ref))})
			case refused.Target == w.Target && r.wasGivenUp(run, refused) && !run.Waived(unchangedID):
				found.AddAll([]*history.Write{refused, w}, gaveUp(run, refused, w))
			}
		}
	}
	return found.Findings()
}

// unprompted lists the changes that the restart's process made with no other cause.
func (r restart) unprompted(run *rule.Run) (writes []*history.Write) {
	changeAnyway := r.fieldsThatChangeAnyway(run)
	// Where size has found growth, more of it at a restart is no new fault.
	for _, w := range scope.Sort(run).Allowed {
		c := w.SoleCopy()
		if w.Process != r.Seq || c == nil || !w.Alters() || w.Object.IsEvent() || w.Object.IsLease() || size.Explains(run, w) {
			continue
		}
		// A control that cannot reach its working state is still waiting, and its status may say at any time that the wait is over.
		waiting := run.Policy.Watches[c.Watch].Unreachable != ""
		isNew := func(f field) bool {
			return !changeAnyway[f] && !policy.Beats(run.Heartbeats(c), f.path) && (!waiting || !f.path.Within("/status"))
		}
		if slices.ContainsFunc(fieldsChangedBy(w), isNew) && r.isOnlyCause(run, c, w) {
			writes = append(writes, w)
		}
	}
	return writes
}

func nothingAtRest(run *rule.Run, _ string) []string {
	for _, r := range restarts(run) {
		if slices.ContainsFunc(run.Copies, func(c *history.Copy) bool {
			return c.Role != ledger.Decoy && r.leftAlone(c, r.Seq) && !r.othersActed(run, c, r.Seq, 0)
		}) {
			return nil
		}
	}
	return []string{"no control was at rest when " + run.Operator + " was restarted"}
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

// isOnlyCause reports whether nothing but the restart can have caused a write for a copy.
func (r restart) isOnlyCause(run *rule.Run, c *history.Copy, w *history.Write) bool {
	namespace := run.Object(ledger.Ref{Resource: "namespaces", Name: w.Object.Namespace})
	inNewNamespace := namespace.Part != "" && (len(namespace.Versions) == 0 || namespace.Versions[0].Seq > r.lastWindow)
	var stored uint64
	if version := w.Stored(); version != nil {
		stored = version.ResourceVersion
	}
	return w.At <= r.firstPassEnds(run, c.Watch) && !inNewNamespace && r.leftAlone(c, w.Seq) && !r.othersActed(run, c, w.Seq, stored)
}

// leftAlone reports whether the harness gave a copy nothing to do from the last window up to an entry.
// What came after that window began may not have been finished.
func (r restart) leftAlone(c *history.Copy, until int) bool {
	return c.Seq < r.lastWindow && !slices.ContainsFunc(c.Steps, func(step history.Stamped[ledger.Step]) bool {
		// A restart may finish a deletion or the tidying up after a former match.
		tidies := step.Entry.Action == ledger.Delete || step.Entry.Action == ledger.Unmatch
		return step.Entry.Began < until && (tidies || step.Entry.Action.Sends() && step.Seq > r.lastWindow)
	})
}

// othersActed reports whether another writer changed one of a copy's objects since the last window began, as a kubelet may
// while the operator is down. The harness's watch can lag, so the change may be before an entry or before a resourceVersion.
func (r restart) othersActed(run *rule.Run, c *history.Copy, seq int, resourceVersion uint64) bool {
	for _, member := range c.Members {
		for _, version := range slices.Backward(member.Versions) {
			if version.Seq < r.lastWindow {
				break
			}
			isEarlier := version.Seq < seq || version.ResourceVersion < resourceVersion
			// A heartbeat that the old process saw and left unanswered is no reason for the new one.
			isNews := version.Deleted || version.Seq > r.idleUntil && len(version.Changes) > 0 ||
				slices.ContainsFunc(version.Changes, ledger.Change.Substantial)
			if isEarlier && isNews && !isOperators(run, member, version) {
				return true
			}
		}
	}
	return false
}

func isOperators(run *rule.Run, object *history.Object, version *history.Version) bool {
	if author := object.Author(version); author != nil {
		return author.Operator == run.Operator
	}
	// The answer to a deletion names no version.
	return version.Previous != nil && (version.Deleted || version.Deleting) && slices.ContainsFunc(object.Writes, func(w *history.Write) bool {
		return w.Operator == run.Operator && w.Deletes() && w.Seq < version.Seq && w.Seq > version.Previous.Seq
	})
}

// fieldsThatChangeAnyway are those that the operator also changes without a restart: in a loop, or for another object's sake.
func (r restart) fieldsThatChangeAnyway(run *rule.Run) map[field]bool {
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
	for _, w := range scope.Sort(run).Allowed {
		c, whileIdle := w.SoleCopy(), w.Seq > r.idleFrom && w.Seq < r.idleUntil
		if whileIdle && c != nil && c.Seq < r.idleFrom && repeats(w, c.LastInputBefore(w.Seq), r.idleFrom) {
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
