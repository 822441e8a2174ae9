package loops

import (
	"hash/maphash"
	"slices"
	"time"

	"github.com/handsoff-e2e/handsoff/internal/judge/evidence"
	"github.com/handsoff-e2e/handsoff/internal/ledger"
	"github.com/handsoff-e2e/handsoff/internal/ledger/history"
	"github.com/handsoff-e2e/handsoff/internal/ledger/policy"
)

// subjectState is what is remembered of a subject from one write to the next.
type subjectState struct {
	open *Sequence
	last timedWrite
	// passes counts the writes that got nowhere. An operator that makes one for each event has then handled so many.
	passes int
	// seen holds a hash of the effect of each of the open sequence's writes.
	seen map[uint64]bool
	// allowance is how many heartbeats may come now.
	allowance float64
}

func (t *subjectState) spend(declared []policy.Heartbeat, pause time.Duration) bool {
	for _, heartbeat := range declared {
		t.allowance = min(heartbeatBurst, t.allowance+heartbeatSlack*pause.Seconds()/time.Duration(heartbeat.Every).Seconds())
	}
	if t.allowance < 1 {
		return false
	}
	t.allowance--
	return true
}

var effectSeed = maphash.MakeSeed()

func effectOf(w *history.Write) uint64 {
	var hash maphash.Hash
	hash.SetSeed(effectSeed)
	maphash.WriteComparable(&hash, w.Target.Ref)
	maphash.WriteComparable(&hash, w.Deletes())
	for _, change := range w.Changes() {
		if change.Substantial() {
			maphash.WriteComparable(&hash, change)
		}
	}
	return hash.Sum64()
}

func (t *subjectState) outcomeOf(w *history.Write) outcome {
	changes := w.Changes()
	switch {
	case !w.Response.OK():
		return refusal
	case w.Created(), w.Deletes() && w.Target.Name != "":
	case w.Verb == "create" || len(w.Target.Versions) == 0 && w.Target.Name != "":
		// What an eviction or an exec does cannot be seen.
		return progress
	case len(changes) == 0:
		return nothing
	case evidence.MovesOnlyTime(w):
		return timeOnly
	case !slices.ContainsFunc(changes, ledger.Change.Substantial):
		return orderOnly
	}
	effect := effectOf(w)
	if t.seen[effect] {
		return inTurn
	}
	t.seen[effect] = true
	return progress
}
