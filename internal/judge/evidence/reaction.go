package evidence

import (
	"fmt"
	"slices"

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

// Unanswered says so if the operator has made no write for a copy after an entry, but for Events and heartbeats.
func Unanswered(h *history.History, c *history.Copy, after int) string {
	if len(Responses(h, c, after)) == 0 {
		return fmt.Sprintf("%s has not answered the last change to %s %s", h.Operator, h.Kind(c.Object), c.Object.Path())
	}
	return ""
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
	return slices.DeleteFunc(h.OwnWrites(h.Writes), func(w *history.Write) bool {
		isOwn := len(w.Concerns) == 0 && w.Target.Creator == h.Operator && !w.Object.IsEvent() && !w.Object.IsLease()
		return w.Seq < c.Seq || !isOwn || !w.AltersSubstantially()
	})
}

// CopiesVersion reports whether the operator stores a control's resourceVersion, as a replicator does.
// A new one is then a good reason to write, although the content is the same.
func CopiesVersion(c *history.Copy) bool {
	_, copied := c.Step(ledger.VersionCopied)
	return copied
}
