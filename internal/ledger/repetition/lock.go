package repetition

import (
	"regexp"
	"slices"
	"time"

	"github.com/handsoff-e2e/handsoff/internal/base/lists"
	"github.com/handsoff-e2e/handsoff/internal/base/pointer"
	"github.com/handsoff-e2e/handsoff/internal/ledger"
	"github.com/handsoff-e2e/handsoff/internal/ledger/history"
)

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
	return w.ChangesOnly(lock)
}

// No leader renews its lock more often than quickestRenewal, and no timestamp is longer than timestampBytes.
const (
	quickestRenewal = 500 * time.Millisecond
	timestampBytes  = 60
)

// lockWords are what other libraries name a lock's field with.
var lockWords = regexp.MustCompile(`(?i)leader|holder|renew|\b(lock|lease|election)\b`)

// mayRenewLock reports whether a write does to an object of the operator's own what a leader does to its lock:
// at a leader's pace, it moves only the time in a field that is named like a lock or holds a record beside that time.
func mayRenewLock(w, previous *history.Write) bool {
	if len(w.Concerns) > 0 || !w.MovesOnlyTime() || w.Object.IsLease() || previous != nil && w.At-previous.At < quickestRenewal {
		return false
	}
	return lists.All(w.Changes(), func(change ledger.Change) bool {
		key := change.Path.Keys()[len(change.Path.Keys())-1]
		// Only an update is refused if another candidate came first.
		isRecord := w.Verb == "update" && change.Path.Within("/metadata/annotations") && w.Stored().Annotations[key]-len(key) > timestampBytes
		return isRecord || lockWords.MatchString(string(change.Path))
	})
}
