package loops

import (
	"time"

	"github.com/handsoff-e2e/handsoff/internal/ledger"
)

// loops reports whether the writes went on at a steady pace for a whole window, with no input and no progress.
func (s *Sequence) loops(window time.Duration) bool {
	futile, all := rounds{window: window}, rounds{window: window}
	if s.wasSlowed() {
		return s.count(timeOnly) >= slowedRounds+max(0, s.expectedPasses)
	}
	for _, w := range s.writes {
		// Time before the first of them may have been spent in a queue.
		if all.steadyWith(w.at) && all.count >= busyRounds && w.at-all.first >= busyWindows*window {
			return true
		}
		if w.progressed > futile.last {
			// The rounds so far were part of real work.
			futile.count = 0
		}
		if w.outcome.futile() && futile.steadyWith(w.at) && futile.count >= futileRounds+max(0, s.expectedPasses) && w.at-futile.first >= window {
			return true
		}
	}
	return false
}

// rounds counts bunches of writes.
type rounds struct {
	window             time.Duration
	count              int
	first, last, pause time.Duration
}

// steadyWith takes the next write, and reports whether it starts a round that shows no backing off.
func (r *rounds) steadyWith(at time.Duration) bool {
	pause, least := at-r.last, r.window/roundsPerWindow
	if r.count > 0 && pause < least {
		return false
	}
	if r.count == 0 || pause > horizon(r.window) {
		r.count, r.first = 0, at
	}
	steady := r.count >= 2 && pause <= r.pause*3/2
	r.count, r.last, r.pause = r.count+1, at, pause
	return steady
}

// bursts reports whether one object got more writes than a change may draw, and one for each retry.
func (s *Sequence) bursts(limit, retries int) bool {
	if s.target == nil || s.orders {
		return false
	}
	limit = limit*max(1, s.inputs) + retries
	for _, w := range s.writes {
		if w.answers {
			limit++
		}
	}
	// An object that serves many copies may be written for each of them.
	if s.copy == nil {
		limit += heartbeatSlack * max(0, s.expectedPasses)
	}
	// Of the refused ones, backing off from a few milliseconds explains as many as the limit.
	return len(s.writes)-s.count(refusal) > limit || len(s.writes) > 3*limit
}

// wasSlowed reports whether the sequence is the reaction to an edit after which the recorder held back replies.
func (s *Sequence) wasSlowed() bool {
	if s.copy == nil {
		return false
	}
	slowed, ok := s.copy.Step(ledger.SlowEdit)
	return ok && slowed.Entry.Began < s.writes[0].Seq && s.writes[0].Process < slowed.Seq
}

// isLate reports whether a write came well after the last input, and was not the first for that.
func (s *Sequence) isLate(w timedWrite, window time.Duration) bool {
	return w.repeats && w.at-s.start.At >= window/2
}
