package loops

import (
	"time"

	"github.com/handsoff-e2e/handsoff/internal/judge/evidence"
	"github.com/handsoff-e2e/handsoff/internal/ledger/history"
	"github.com/handsoff-e2e/handsoff/internal/ledger/policy"
)

// Sequence is the operator's writes to one subject while nothing gave it a new reason.
type Sequence struct {
	subject
	start history.Moment
	// expectedPasses is how many passes real changes may have caused.
	expectedPasses int
	// inputs counts the harness's inputs for the copy that it answers, which are several if the operator was behind.
	inputs int
	// queued is how many earlier real changes it may have had to work off, if it merges none.
	queued     int
	writes     []timedWrite
	fightsWith string
}

// subject is an object, the Events about a copy, or the creation of one kind of child.
type subject struct {
	copy   *history.Copy
	target *history.Object
	// collection is set where there is no single target.
	collection string
	// orders keeps only the writes that order work from another controller.
	orders bool
}

// timedWrite is a write in a sequence.
type timedWrite struct {
	*history.Write
	// at is when the operator decided on it, and pause how long that was after its last write to the subject.
	at, pause time.Duration
	// resumed is when it last wrote to the subject after a pause that is too long for a loop.
	resumed time.Duration
	// progressed is when it had last got anywhere with the copy.
	progressed time.Duration
	outcome    outcome
	// repeats says that the copy has had no input since the last write to the subject.
	repeats bool
	// answers says that another writer has changed another of the copy's objects since then.
	answers bool
	// backsOff says that its pause is about twice the last.
	backsOff bool
}

// follow times a write against the last one to its subject.
func (w *timedWrite) follow(previous timedWrite, window time.Duration) {
	w.pause, w.resumed = w.at-previous.at, previous.resumed
	w.backsOff = w.pause > previous.pause*3/2 && w.pause < previous.pause*5/2
	if w.pause > horizon(window) {
		w.resumed = w.at
	}
}

// outcome says where a write got the operator.
type outcome uint8

const (
	progress outcome = iota
	refusal
	nothing
	timeOnly
	orderOnly
	inTurn
	tooOften
	posting
)

// String is worded to follow "in a loop".
func (o outcome) String() string {
	return [...]string{
		progress: "that keeps changing it", refusal: "of refused writes", nothing: "that changes nothing",
		timeOnly: "that changes only timestamps", orderOnly: "that changes only an order", inTurn: "that sets two values in turn",
		tooOften: "that is faster than its declared heartbeat", posting: "of Events",
	}[o]
}

// single words one write with a futile outcome.
func (o outcome) single() string {
	if o == posting {
		return "an Event"
	}
	return "a write " + o.String()
}

func (o outcome) futile() bool { return o != progress && o != refusal }

func watchOf(c *history.Copy) int {
	if c == nil {
		return policy.NoWatch
	}
	return c.Watch
}

func (s *Sequence) count(kind outcome) (count int) {
	for _, w := range s.writes {
		if w.outcome == kind {
			count++
		}
	}
	return count
}

// commonest is the outcome that says most about the sequence.
func (s *Sequence) commonest() outcome {
	// A write that changes something keeps a loop going, and the others only come along.
	best := progress
	for _, each := range []outcome{timeOnly, orderOnly, inTurn, tooOften, posting} {
		if s.count(each) >= s.count(best) {
			best = each
		}
	}
	for _, each := range []outcome{nothing, refusal} {
		if s.count(each) > 4*s.count(best) {
			best = each
		}
	}
	return best
}

// Writes returns them in order.
func (s *Sequence) Writes() []*history.Write {
	writes := make([]*history.Write, len(s.writes))
	for i, w := range s.writes {
		writes[i] = w.Write
	}
	return writes
}

// Repeated returns the later half of the writes, which are no longer the reaction to an input.
func (s *Sequence) Repeated() []*history.Write { return s.Writes()[len(s.writes)/2:] }

// WritesPerInput allows for an operator that was behind, and answered several inputs at once.
func (s *Sequence) WritesPerInput() int { return len(s.writes) / max(1, s.inputs) }

// IsEvents reports whether the writes post Events.
func (s *Sequence) IsEvents() bool { return s.writes[0].outcome == posting }

// ToOneObjectOfACopy reports whether the writes all go to a copy, or to one companion or child.
func (s *Sequence) ToOneObjectOfACopy() bool { return s.copy != nil && s.target != nil && !s.orders }

func (s *Sequence) last() timedWrite { return s.writes[len(s.writes)-1] }

func (s *Sequence) kind() evidence.WriteKind { return evidence.KindOf(s.last().Write) }
