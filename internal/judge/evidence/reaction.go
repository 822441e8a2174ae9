package evidence

import (
	"fmt"
	"slices"
	"time"

	"github.com/handsoff-e2e/handsoff/internal/ledger"
	"github.com/handsoff-e2e/handsoff/internal/ledger/history"
)

// Reaction returns the operator's first write after an entry that concerns the
// copy: one to it, its companion or its child, or one that names its token.
// Where the working state is needed, a complaint is none.
func Reaction(h *history.History, c *history.Copy, after int) *history.Write {
	for _, w := range writesFor(h, c) {
		complains := w.Warning && h.Policy.Watches[c.Watch].NeedsWorkingState
		if w.Operator == h.Operator && w.Seq > after && !complains {
			return w
		}
	}
	return nil
}

// WroteTo reports whether an operator or a neighbour has made a write that concerns the copy.
func WroteTo(c *history.Copy, writer string) bool {
	return slices.ContainsFunc(c.Writes, func(w *history.Write) bool { return w.Operator == writer })
}

// Responses lists the operator's finished writes after an entry that concern
// the copy, the newest first. Events and heartbeats are left out.
func Responses(h *history.History, c *history.Copy, after int) []*history.Write {
	var writes []*history.Write
	for _, w := range slices.Backward(writesFor(h, c)) {
		if w.Seq > after && w.Operator == h.Operator && !w.Object.IsEvent() && h.Observed(w) && !h.IsHeartbeat(w, c) {
			writes = append(writes, w)
		}
	}
	return writes
}

// Resumed checks that after one of its watches was ended, the operator asked
// again from where that had got to. This shows that it read what it was sent.
func Resumed(h *history.History, ended *history.View, resourceVersion uint64) string {
	for _, view := range h.Process(h.Operator).Views {
		sameView := view.Object == ended.Object && view.LabelSelector == ended.LabelSelector && view.FieldSelector == ended.FieldSelector
		if sameView && ended.Closed && view.Seq > ended.Seq && view.Verb == "watch" && max(view.From, view.Reached) >= resourceVersion {
			return ""
		}
	}
	return fmt.Sprintf("%s did not watch %s again after the recorder ended its watch", h.Operator, ended.Object.GroupResource())
}

// Calm checks that the operator has no write in flight on the copies, and has made none for a while. Repeated kinds of write do not count.
func Calm(h *history.History, copies []*history.Copy, repeated WriteKinds, now, period time.Duration) string {
	for _, c := range copies {
		if len(c.Steps) > 0 && now-c.Steps[len(c.Steps)-1].At < period {
			return fmt.Sprintf("%s %s was changed a moment ago", h.Kind(c.Object), c.Object.Path())
		}
		for _, w := range slices.Backward(c.Writes) {
			if w.Operator != h.Operator || w.Object.IsLease() || repeated[KindOf(w)] {
				continue
			}
			// What a write changed is known only once it has been observed.
			if !h.Observed(w) || now-w.Answered.At < period && !h.IsHeartbeat(w, c) {
				return fmt.Sprintf("%s kept writing to %s %s%s", h.Operator, h.Kind(w.Target.Ref), w.Target.Path(), heartbeatHint(w))
			}
		}
	}
	return ""
}

// MovesOnlyTime reports whether a write changes timestamps, and nothing else.
func MovesOnlyTime(w *history.Write) bool {
	changes := w.Changes()
	return len(changes) > 0 && !slices.ContainsFunc(changes, func(change ledger.Change) bool { return change.Nature != ledger.Time })
}

// heartbeatHint needs several writes in a row that move the same timestamp and nothing else, at the even pace of a timer.
func heartbeatHint(w *history.Write) string {
	const beats, quickest = 4, 100 * time.Millisecond
	end := slices.Index(w.Target.Writes, w) + 1
	if end < beats || len(w.Changes()) == 0 {
		return ""
	}
	last, field := w.Target.Writes[end-beats:end], w.Changes()[0].Path
	period := (w.At - last[0].At) / (beats - 1)
	for i, each := range last {
		isOther := !MovesOnlyTime(each) || each.Changes()[0].Path != field
		isUneven := i > 0 && (each.At-last[i-1].At-period).Abs() > period/4
		if isOther || isUneven || period < quickest {
			return ""
		}
	}
	return fmt.Sprintf("; it moves %s every %s, so if that is a heartbeat, declare it under `heartbeats`", field, period.Round(quickest))
}

// Ignored says that a control drew no reaction, with the remedy that the evidence supports.
func Ignored(h *history.History, c *history.Copy) string {
	text := fmt.Sprintf("%s was sent the control %s %s, and wrote nothing for it", h.Operator, h.Kind(c.Object), c.Object.Path())
	for _, w := range slices.Backward(c.Writes) {
		if w.Operator == h.Operator && w.Warning {
			return fmt.Sprintf("%s but a Warning Event (%s, ledger.jsonl:%d)", text, w.Reason, w.Seq)
		}
	}
	if !slices.ContainsFunc(h.Writes, func(w *history.Write) bool { return w.Operator == h.Operator && !w.Object.IsLease() }) {
		return text + "; check the filter and `change`, or set `passive: true` if it only reads"
	}
	if hasReacted(h, c.Watch) {
		return text + ", although it did for earlier ones"
	}
	return text + "; check the sample, the filter and `change`"
}

// hasReacted reports whether the operator has reacted to any control of a watch.
func hasReacted(h *history.History, watch int) bool {
	return slices.ContainsFunc(h.Copies, func(c *history.Copy) bool {
		return c.Watch == watch && c.Role == ledger.Control && Reaction(h, c, c.Seq) != nil
	})
}

// Recorded checks that every write up to an entry has its answer and its stored version in the ledger.
func Recorded(h *history.History, upTo int) string {
	for _, w := range h.Writes {
		if w.Seq <= upTo && !h.Observed(w) {
			return fmt.Sprintf("the result of %s's write to %s %s was not seen", w.Operator, h.Kind(w.Target.Ref), w.Target.Path())
		}
	}
	return ""
}
