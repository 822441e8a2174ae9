package evidence

import (
	"maps"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/handsoff-e2e/handsoff/internal/ledger"
	"github.com/handsoff-e2e/handsoff/internal/ledger/history"
)

// Input is the harness's creation of a control, or an edit of its field.
type Input = history.Stamped[ledger.Step]

// Inputs lists a control's creation and its edits, in order.
func Inputs(c *history.Copy) (inputs []Input) {
	for _, step := range c.Steps {
		if step.Entry.Object == c.Object && (step.Entry.Action == ledger.Create || step.Entry.Field != "") {
			inputs = append(inputs, step)
		}
	}
	return inputs
}

// target has no verb, as one edit may add a pod and the next delete it.
type target struct {
	resource    schema.GroupResource
	subresource string
}

func targetOf(w *history.Write) target { return target{w.Object.GroupResource(), w.Subresource} }

// Work is what the operator changed for one input.
type Work struct {
	// Pause is the longest that it let pass before a write, while the control's status showed no work in progress.
	Pause time.Duration
	// Last is the time of the last write, or of the input.
	Last time.Duration
	// Writes counts them.
	Writes int

	byTarget map[target]int
	// tries also counts the writes that changed nothing, and refused those that failed.
	tries, refused int
}

// WorkFor returns the work for a control from an input up to the entry until. Repeated kinds of write are no work.
func WorkFor(h *history.History, c *history.Copy, input Input, until int, repeated WriteKinds) Work {
	work := Work{Last: input.At, byTarget: map[target]int{}}
	began := input.Entry.Began
	if input.Entry.Action == ledger.Create {
		// Its companions come first, and a quick operator has dealt with them by then.
		began = c.Seq
	}
	for _, w := range writesFor(h, c) {
		if w.Seq <= began || w.Seq >= until || !isTry(h, w) || repeated[KindOf(w)] || h.IsHeartbeat(w, c) {
			continue
		}
		work.tries++
		if !w.Response.OK() {
			work.refused++
		}
		if !advances(h, w) {
			continue
		}
		if before := c.Self.Before(w.Seq); before == nil || before.NotWorking == "" || before.NotWorking == ledger.NoStatus {
			work.Pause = max(work.Pause, w.At-work.Last)
		}
		work.Last = max(work.Last, w.Answered.At)
		work.Writes++
		work.byTarget[targetOf(w)]++
	}
	return work
}

func isTry(h *history.History, w *history.Write) bool {
	return w.Operator == h.Operator && !w.InFlight() && !w.Object.IsEvent() && !w.Object.IsLease()
}

// advances reports whether a write of the operator's changed more than a timestamp or an order.
func advances(h *history.History, w *history.Write) bool {
	if !isTry(h, w) || !w.Alters() {
		return false
	}
	return w.Created() || w.Deletes() || slices.ContainsFunc(w.Changes(), ledger.Change.Substantial)
}

// Covers reports whether the work has at least as many writes to each kind of object as the usual work.
func (w Work) Covers(usual Work) bool {
	for kind, count := range usual.byTarget {
		if w.byTarget[kind] < count {
			return false
		}
	}
	return true
}

// Repeats reports whether the work took the same writes as an earlier one, with no conflict in either. Then none is still to come.
func (w Work) Repeats(earlier Work) bool {
	return w.tries == earlier.tries && w.refused+earlier.refused == 0 && maps.Equal(w.byTarget, earlier.byTarget)
}

// Reaches reports whether the work has got to each kind of object that the usual work does.
func (w Work) Reaches(usual Work) bool {
	for kind := range usual.byTarget {
		if w.byTarget[kind] == 0 {
			return false
		}
	}
	return true
}

// Busy reports whether the operator has changed anything since a time. Work that is still to come may then be in its queue.
func Busy(h *history.History, since time.Duration, repeated WriteKinds) bool {
	for _, w := range slices.Backward(h.Writes) {
		if w.At < since {
			break
		}
		if !repeated[KindOf(w)] && advances(h, w) && !h.IsHeartbeat(w, w.SoleCopy()) {
			return true
		}
	}
	return false
}

// writesFor lists the writes that concern a copy. If none of the operator's names any copy of the watch, then others stand in:
// its commands in the copy's pods, or else its changes to objects of its own, such as one config for all matches.
func writesFor(h *history.History, c *history.Copy) []*history.Write {
	namesCopy := func(other *history.Copy) bool { return other.Watch == c.Watch && WroteTo(other, h.Operator) }
	if namesCopy(c) || slices.ContainsFunc(h.Copies, namesCopy) {
		return c.Writes
	}
	sessions := slices.DeleteFunc(slices.Clone(h.Sessions), func(w *history.Write) bool { return !slices.Contains(w.Related, c) })
	if len(sessions) > 0 {
		return sessions
	}
	return slices.DeleteFunc(slices.Clone(h.Writes), func(w *history.Write) bool {
		return w.Seq < c.Seq || len(w.Concerns) > 0 || w.Target.Creator != h.Operator || !advances(h, w)
	})
}
