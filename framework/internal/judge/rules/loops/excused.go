package loops

import (
	"net/http"
	"slices"

	"github.com/handsoff-e2e/handsoff/framework/internal/base/pointer"
	"github.com/handsoff-e2e/handsoff/framework/internal/judge/rule"
	"github.com/handsoff-e2e/handsoff/framework/internal/ledger"
	"github.com/handsoff-e2e/handsoff/framework/internal/ledger/history"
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
func stuckObjects(run *rule.Run) map[*history.Object]bool {
	stuck := map[*history.Object]bool{}
	for _, w := range run.Writes {
		own := w.SoleCopy()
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

// FollowsFromRefusal reports whether a write led up to a refusal for its size, is a retry, or is an Event about that.
func (a *Analysis) FollowsFromRefusal(w *history.Write) bool {
	own := w.SoleCopy()
	if !a.stuck[w.Target] && (own == nil || !a.stuck[own.Self]) {
		return false
	}
	return !w.Response.OK() || w.Object.IsEvent() || w.Stored() != nil && w.AddsBytes()
}

// foreignChanges lists when a shared cluster gave the operator a reason to write. An echo of its own write is none.
func foreignChanges(run *rule.Run) (changes []history.Moment) {
	seen := map[history.Delivered]bool{}
	for _, delivery := range run.ForeignDeliveries {
		if !seen[delivery.Entry] && !isOwnVersion(run, delivery.Entry) {
			changes = append(changes, delivery.Moment)
		}
		seen[delivery.Entry] = true
	}
	return changes
}

func isOwnVersion(run *rule.Run, delivered history.Delivered) bool {
	version := delivered.Object.At(delivered.ResourceVersion)
	if version == nil || version.ResourceVersion != delivered.ResourceVersion {
		return false
	}
	author := delivered.Object.Author(version)
	return author != nil && author.Operator == run.Operator
}

func (a *Analysis) foreignChangesBetween(from, to int) int {
	before := func(seq int) int {
		count, _ := slices.BinarySearchFunc(a.foreignChanges, seq, func(change history.Moment, seq int) int { return change.Seq - seq })
		return count
	}
	return before(to) - before(from)
}
