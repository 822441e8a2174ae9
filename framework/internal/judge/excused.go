package judge

import (
	"net/http"
	"slices"

	"github.com/handsoff-e2e/handsoff/framework/internal/base/pointer"
	"github.com/handsoff-e2e/handsoff/framework/internal/ledger"
	"github.com/handsoff-e2e/handsoff/framework/internal/ledger/history"
	"github.com/handsoff-e2e/handsoff/framework/internal/ledger/policy"
)

// This file holds all that keeps a repeated write from counting towards a loop.

// leaderAnnotation is where client-go kept its locks in ConfigMaps and Endpoints.
const leaderAnnotation = "control-plane.alpha.kubernetes.io/leader"

// electsLeader reports whether a write touches a leader lock, and nothing else.
func electsLeader(w *history.Write) bool {
	lock := pointer.To("metadata", "annotations", leaderAnnotation)
	if w.Object.IsLease() {
		lock = "/spec"
	} else if !slices.Contains(w.Annotations, leaderAnnotation) {
		return false
	}
	return !slices.ContainsFunc(w.Changes(), func(change ledger.Change) bool { return !change.Path.Within(lock) })
}

// stuckObjects are those for which a write was refused on account of its size. That is for size to judge.
type stuckObjects map[*history.Object]bool

func (c conduct) stuckObjects() stuckObjects {
	stuck := stuckObjects{}
	for _, w := range c.Writes {
		own := soleCopy(w)
		invalid := w.Response.Status == http.StatusUnprocessableEntity || w.Response.Status == http.StatusBadRequest
		if own != nil && own.Role == ledger.LargeControl && (invalid || w.Response.TooLarge) {
			stuck[own.Self] = true
		}
		if w.Response.TooLarge {
			stuck[w.Target] = true
		}
	}
	return stuck
}

// explains reports whether a write led up to such a refusal, is a retry, or is an Event about that.
func (stuck stuckObjects) explains(w *history.Write) bool {
	own := soleCopy(w)
	if !stuck[w.Target] && (own == nil || !stuck[own.Self]) {
		return false
	}
	return !w.Response.OK() || w.Object.IsEvent() || w.Stored() != nil && addsBytes(w)
}

// reportsRefusal reports whether rbac/refused answers for a write that RBAC refused.
func (c conduct) reportsRefusal(w *history.Write) bool {
	needed := allowEntry(w)
	return !c.waived[checkRefused] && !slices.ContainsFunc(c.Policy.Refusals, func(declared policy.Allow) bool { return declared.Permits(needed) })
}

// foreignChanges lists when a shared cluster gave the operator a reason to write. An echo of its own write is none.
func foreignChanges(h *history.History) (changes []history.Moment) {
	seen := map[history.Delivered]bool{}
	for _, delivery := range h.ForeignDeliveries {
		if !seen[delivery.Entry] && !isOwnVersion(h, delivery.Entry) {
			changes = append(changes, delivery.Moment)
		}
		seen[delivery.Entry] = true
	}
	return changes
}

func isOwnVersion(h *history.History, delivered history.Delivered) bool {
	version := delivered.Object.At(delivered.ResourceVersion)
	if version == nil || version.ResourceVersion != delivered.ResourceVersion {
		return false
	}
	author := delivered.Object.Author(version)
	return author != nil && author.Operator == h.Operator
}

func (c conduct) foreignChangesBetween(from, to int) int {
	before := func(seq int) int {
		count, _ := slices.BinarySearchFunc(c.foreignChanges, seq, func(change history.Moment, seq int) int { return change.Seq - seq })
		return count
	}
	return before(to) - before(from)
}
