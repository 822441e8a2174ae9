package history

import (
	"cmp"
	"slices"
	"strings"

	"github.com/handsoff-e2e/handsoff/internal/ledger"
	"github.com/handsoff-e2e/handsoff/internal/ledger/policy"
)

// IsOthersChange reports whether anyone but the operator made a version, and changed more by it than a timestamp, an order or a heartbeat.
func (h *History) IsOthersChange(version *Version) bool {
	object := h.Object(version.Object)
	matters := func(change ledger.Change) bool {
		return change.Substantial() && !policy.Beats(h.Heartbeats(nil), change.Path)
	}
	isIdle := version.Previous != nil && !version.Deleted && !slices.ContainsFunc(version.Changes, matters)
	if version.Listed || isIdle || object.IsLease() || object.IsEvent() {
		return false
	}
	if author := object.Author(version); author != nil {
		return author.Operator != h.Operator
	}
	// The answer to a deletion names no version.
	beginsDeletion := version.Previous != nil && (version.Deleted || version.Deleting && !version.Previous.Deleting)
	return !beginsDeletion || !slices.ContainsFunc(recent(object.writesBefore(version.Seq)), func(w *Write) bool {
		return w.Operator == h.Operator && w.Deletes() && w.Response.OK()
	})
}

func (o *Object) writesBefore(seq int) []*Write {
	count, _ := slices.BinarySearchFunc(o.Writes, seq, func(w *Write, seq int) int { return w.Seq - seq })
	return o.Writes[:count]
}

// OthersChanged reports whether anyone but the operator changed one of a copy's objects after an entry, and before a write.
func (h *History) OthersChanged(c *Copy, after int, before *Write) bool {
	for _, member := range c.Members {
		for _, version := range slices.Backward(member.Versions) {
			if version.Seq <= after {
				break
			}
			// The harness's own watch can lag behind the operator's.
			isEarlier := version.Seq < before.Seq || version.ResourceVersion < before.resourceVersion
			if isEarlier && h.IsOthersChange(version) {
				return true
			}
		}
	}
	return false
}

// WriterOf names who made a version that is neither the operator's nor the harness's. author may be nil.
func WriterOf(author *Write, version *Version) string {
	if author != nil {
		return author.Operator
	}
	return cmp.Or(strings.Join(version.Managers, " and "), "another writer")
}
