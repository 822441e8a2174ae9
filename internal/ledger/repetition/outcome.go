package repetition

import (
	"hash/maphash"

	"github.com/handsoff-e2e/handsoff/internal/ledger/history"
)

// Outcome says where a write got the operator.
type Outcome uint8

// InTurn is a change that the streak has made before.
const (
	Progress Outcome = iota
	Refused
	Nothing
	TimeOnly
	OrderOnly
	InTurn
	Heartbeat
	Posting
)

// String is worded to follow "in a loop".
func (o Outcome) String() string {
	return [...]string{
		Progress: "that keeps changing it", Refused: "of refused writes", Nothing: "that changes nothing",
		TimeOnly: "that changes only timestamps", OrderOnly: "that changes only an order", InTurn: "that sets two values in turn",
		Heartbeat: "that is faster than its declared heartbeat", Posting: "of Events",
	}[o]
}

// InVain is false for a refused write, which is rightly tried again.
func (o Outcome) InVain() bool { return o != Progress && o != Refused }

// Changes reports whether the write changed more than a timestamp or an order.
func (o Outcome) Changes() bool { return o == Progress || o == InTurn }

func (s *Streak) outcomeOf(w *history.Write) Outcome {
	switch {
	case w.Object.IsEvent():
		return Posting
	case s.heartbeats:
		return Heartbeat
	case !w.Response.OK():
		return Refused
	case w.Verb == "create" && !w.Created(), len(w.Target.Versions) == 0 && w.Target.Name != "":
		// What an eviction does cannot be seen, nor a write to a kind that cannot be listed.
		return Progress
	case !w.Alters():
		return Nothing
	case w.MovesOnlyTime():
		return TimeOnly
	case !w.AltersSubstantially():
		return OrderOnly
	}
	effect := effectOf(w)
	if s.effects[effect] {
		return InTurn
	}
	s.effects[effect] = true
	return Progress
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
