package judge

import (
	"time"

	"github.com/handsoff-e2e/handsoff/framework/internal/ledger"

	"github.com/handsoff-e2e/handsoff/framework/internal/ledger/history"
	"github.com/handsoff-e2e/handsoff/framework/internal/ledger/policy"
)

const (
	// futileRounds is how many rounds that get nowhere make a loop, beyond those that real changes account for.
	futileRounds = 3
	// Rounds that each do something new may be real work, so there must be busyRounds of them, over busyWindows windows.
	busyRounds  = 10
	busyWindows = 3
	// slowedRounds replaces those where the recorder has made the rounds last. Only timestamps can then start a loop.
	slowedRounds = 4
	// roundsPerWindow decides how close two writes must be to count as one round.
	roundsPerWindow = 50
	// SlowRound is how long the recorder holds back a reply to make a round outlast a timestamp's second.
	SlowRound = 1100 * time.Millisecond
)

func watchOf(c *history.Copy) int {
	if c == nil {
		return policy.NoWatch
	}
	return c.Watch
}

// horizon is the longest pause within a loop. It leaves room for a timer as long as the window, and for two slow rounds.
func horizon(window time.Duration) time.Duration { return max(window*5/4, 2*SlowRound+SlowRound/2) }

// loops reports whether the writes went on at a steady pace for a whole window, with no input and no progress.
func (s *streak) loops(window time.Duration) bool {
	futile, all := rounds{window: window}, rounds{window: window}
	if s.wasSlowed() {
		return s.count(timeOnly) >= slowedRounds+max(0, s.echoes)
	}
	for _, b := range s.beats {
		// Time before the first of them may have been spent in a queue.
		if all.steadyWith(b.at) && all.count >= busyRounds && b.at-all.first >= busyWindows*window {
			return true
		}
		if b.progressed > futile.last {
			// The rounds so far were part of real work.
			futile.count = 0
		}
		if b.gets.futile() && futile.steadyWith(b.at) && futile.count >= futileRounds+max(0, s.echoes) && b.at-futile.first >= window {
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

// bursts reports whether one object got more writes than a change may draw.
func (s *streak) bursts(limit int) bool {
	if s.target == nil {
		return false
	}
	limit *= max(1, s.changes)
	// An object that serves many copies may be written for each of them.
	if s.copy == nil {
		limit += heartbeatSlack * max(0, s.echoes)
	}
	// Of the refused ones, backing off from a few milliseconds explains as many as the limit.
	return len(s.beats)-s.count(refusal) > limit || len(s.beats) > 3*limit
}

func (s *streak) count(kind outcome) (beats int) {
	for _, b := range s.beats {
		if b.gets == kind {
			beats++
		}
	}
	return beats
}

// wasSlowed reports whether the streak is the reaction to an edit after which the recorder held back replies.
func (s *streak) wasSlowed() bool {
	if s.copy == nil {
		return false
	}
	slowed, ok := s.copy.Step(ledger.SlowEdit)
	return ok && slowed.Entry.Began < s.beats[0].Seq && s.beats[0].Process < slowed.Seq
}

// late returns the last write that came well after the last input, and was not the first to its subject.
func (s *streak) late(window time.Duration) (beat, bool) {
	last := s.beats[len(s.beats)-1]
	// The first write for an input is no repeat, however late it is.
	first := s.copy != nil && last.at-last.pause < s.copy.LastInputBefore(last.Seq).At
	return last, last.pause > 0 && !first && last.at-s.start.At >= window/2
}

// commonest is the outcome that says most about the streak.
func (s *streak) commonest() outcome {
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

func (s *streak) writes() []*history.Write {
	writes := make([]*history.Write, len(s.beats))
	for i, b := range s.beats {
		writes[i] = b.Write
	}
	return writes
}
