// Package repetition follows what an operator writes again and again. A wait for rest
// takes from it which writes it need not wait for, and the rules which of them are loops.
package repetition

import (
	"slices"
	"time"

	"github.com/handsoff-e2e/handsoff/internal/ledger/history"
	"github.com/handsoff-e2e/handsoff/internal/ledger/policy"
)

// SlowReply is how long the recorder holds back a reply, to make a reconcile outlast a timestamp's second.
const SlowReply = 1100 * time.Millisecond

// SlowLoopWrites is how many writes that move only a timestamp make a loop, where each has waited for such a reply.
const SlowLoopWrites = 4

// SpinWindows of work with no moment of sleep show that an operator spins.
const SpinWindows = 2

const (
	// A backlog, a back-off and work in stages end by themselves. A loop must outlast them, by going on for loopWindows.
	loopWindows = 3
	// In that time it takes fewWrites that get nowhere, or endlessFactor times what one change may draw.
	fewWrites     = 3
	endlessFactor = 3
	// Any manyWrites will do once limits.timeout has passed.
	manyWrites = 10
)

// Horizon is the longest pause within a loop. What comes later is a timer's.
// It leaves room for a timer as long as the window, and for two slow replies.
func Horizon(window time.Duration) time.Duration { return max(window*5/4, SlowReply*5/2) }

// Subject is what one process writes to: an object, the Events about a copy, or new children of one kind.
type Subject struct {
	Writer  string
	Process int
	// Copy is nil for what serves no one copy.
	Copy   *history.Copy
	Target *history.Object
	// Collection is set where there is no single Target.
	Collection string
	// heartbeats are followed apart from the other writes to their object.
	heartbeats bool
}

// WatchIndex is that of the limits that apply.
func (s Subject) WatchIndex() int {
	if s.Copy == nil {
		return policy.NoWatch
	}
	return s.Copy.Watch
}

// Write is one in a Streak.
type Write struct {
	*history.Write
	Outcome Outcome
	// Pause is the time since the last write to the subject.
	Pause time.Duration
	// Prompted says that the operator has had a new reason since then.
	Prompted bool
	// OnTimer says that it had none, and that the pause was too long for a loop.
	OnTimer bool
	// amidWork says that the operator has got somewhere since then, and so may still be working off a queue.
	amidWork bool
}

// Streak is the writes to one subject in one round.
type Streak struct {
	Subject
	Round  *history.Round
	Writes []Write
	// Endless says that they have gone on with no new reason for longer than any work does.
	Endless bool
	// FightsWith names who undoes them.
	FightsWith string

	// tail is the index of the last write that had a reason, and vainTail that of the last which also got somewhere.
	tail, vainTail int
	// effects holds a hash of what each write of the tail has changed.
	effects map[uint64]bool
}

// Last returns the latest write.
func (s *Streak) Last() Write { return s.Writes[len(s.Writes)-1] }

// Tail returns the writes that no new reason has come between.
func (s *Streak) Tail() []Write { return s.Writes[s.tail:] }

// Repeated returns the later half of the Tail, which is no longer the reaction to an input.
func (s *Streak) Repeated() []Write { return s.Tail()[len(s.Tail())/2:] }

func (s *Streak) add(w Write, h *history.History) {
	s.Writes = append(s.Writes, w)
	if w.Prompted || w.OnTimer {
		s.tail = len(s.Writes) - 1
	}
	comesAlong := w.amidWork && (w.Outcome == Nothing || w.Outcome == Posting)
	if w.Prompted || w.OnTimer || comesAlong || !w.Outcome.InVain() {
		s.vainTail = len(s.Writes) - 1
	}
	pace := h.Policy.Pace(s.WatchIndex())
	limit, _ := h.Policy.PerChange(s.WatchIndex())
	long := max(loopWindows*pace.Window, 2*Horizon(pace.Window))
	lasts := func(from, writes int, span time.Duration) bool {
		return len(s.Writes)-from > writes && w.At-s.Writes[from].At >= span
	}
	isEndless := lasts(s.vainTail, fewWrites, long) || lasts(s.tail, endlessFactor*limit, long) || lasts(s.tail, manyWrites, max(long, pace.Timeout))
	// A back-off behind a long queue looks endless until its pauses outgrow the queue.
	s.Endless = s.Endless && !w.OnTimer || isEndless && !s.keepsToHeartbeats(h)
}

// keepsToHeartbeats allows twice as many as are declared, since a heartbeat's own event may draw a second write.
func (s *Streak) keepsToHeartbeats(h *history.History) bool {
	if !s.heartbeats {
		return false
	}
	allowed, span := float64(fewWrites), s.Last().At-s.Writes[0].At
	for _, heartbeat := range h.Heartbeats(s.Copy) {
		allowed += 2 * span.Seconds() / time.Duration(heartbeat.Every).Seconds()
	}
	return float64(len(s.Writes)) <= allowed
}

// due is the time by which a loop would write again. A back-off, whose pauses double, is later than that.
func (s *Streak) due(h *history.History) time.Duration {
	if last := s.Last(); last.Prompted || last.OnTimer || s.keepsToHeartbeats(h) {
		return 0
	}
	// One reconcile may make several writes in a row.
	var pause time.Duration
	for _, w := range slices.Backward(s.Tail()[max(0, len(s.Tail())-manyWrites):]) {
		if !w.Prompted && !w.OnTimer {
			pause = max(pause, w.Pause)
		}
	}
	return s.Last().At + pause*3/2
}
