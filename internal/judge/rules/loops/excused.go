package loops

import (
	"net/http"
	"regexp"
	"slices"

	"github.com/handsoff-e2e/handsoff/internal/base/pointer"
	"github.com/handsoff-e2e/handsoff/internal/judge/rule"
	"github.com/handsoff-e2e/handsoff/internal/ledger"
	"github.com/handsoff-e2e/handsoff/internal/ledger/history"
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

// lockWords are what other libraries name a lock's field with.
var lockWords = regexp.MustCompile(`(?i)leader|holder|renew|\b(lock|lease|election)\b`)

// mayRenewLock reports whether a write does to an object of the operator's own what a leader does to its lock:
// at a leader's pace, it moves only the time in a field that is named like a lock or holds a record beside that time.
func mayRenewLock(w, previous *history.Write) bool {
	changes := w.Changes()
	if len(w.Concerns) > 0 || len(changes) == 0 || w.Object.IsLease() || previous != nil && w.At-previous.At < quickestRenewal {
		return false
	}
	return !slices.ContainsFunc(changes, func(change ledger.Change) bool {
		key := change.Path.Keys()[len(change.Path.Keys())-1]
		// Only an update is refused if another candidate came first.
		isRecord := w.Verb == "update" && change.Path.Within("/metadata/annotations") && w.Stored().Annotations[key]-len(key) > timestampBytes
		return change.Nature != ledger.Time || !isRecord && !lockWords.MatchString(string(change.Path))
	})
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
