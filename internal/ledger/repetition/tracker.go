package repetition

import (
	"time"

	"github.com/handsoff-e2e/handsoff/internal/ledger"
	"github.com/handsoff-e2e/handsoff/internal/ledger/history"
)

// Tracker sorts writes into streaks, as they come.
type Tracker struct {
	// Streaks are in the order of their first writes.
	Streaks []*Streak
	// Renewals may be those of a leader lock of no known shape. They are in no streak.
	Renewals []*history.Write

	h       *history.History
	reasons reasons
	latest  map[Subject]*Streak
	// lastWrite is the one to each object.
	lastWrite map[*history.Object]*history.Write
	renewals  map[*history.Write]bool
	// looping is what the endless streaks repeat, and loopedAt when the last such write came.
	looping  Kinds
	loopedAt time.Duration
	// progressed is the Seq of the operator's last write that got anywhere, on whichever object.
	progressed int
}

// NewTracker starts before the first write.
func NewTracker(h *history.History) *Tracker {
	return &Tracker{
		h: h, reasons: newReasons(h), looping: Kinds{},
		latest: map[Subject]*Streak{}, lastWrite: map[*history.Object]*history.Write{}, renewals: map[*history.Write]bool{},
	}
}

// Add takes the next write whose result is known, and returns its streak. That is nil for one that may rightly come for ever.
func (t *Tracker) Add(w *history.Write) *Streak {
	of := Subject{Writer: w.Operator, Process: w.Process, Copy: w.SoleCopy(), Target: w.Target}
	previous := t.lastWrite[w.Target]
	t.lastWrite[w.Target] = w
	t.reasons.readUpTo(w.Seq)
	switch {
	case w.Response.Injected, electsLeader(w), of.Copy != nil && of.Copy.Role == ledger.StarvedControl:
		return nil
	case w.Object.Is("events.events.k8s.io") && w.Verb == "patch" && previous != nil && previous.Verb == "patch":
		// This API's client sends only the first repeat at once. Minutes later it sums up every series, all in one go.
		return nil
	case w.Object.IsEvent():
		of.Target, of.Collection = nil, "Events in "+w.Object.Namespace
	case w.Response.OK() && t.h.IsHeartbeat(w, of.Copy):
		of.heartbeats = true
	case mayRenewLock(w, previous), t.h.IsAfterSkip(w.Seq) && t.renewals[previous] && mayRenewLock(w, nil):
		// After a skip, a renewal that was due and the next one may come close together.
		t.Renewals, t.renewals[w] = append(t.Renewals, w), true
		return nil
	case w.Created() || w.Deletes():
		// Each may have a name of its own.
		of.Target, of.Collection = nil, w.Object.GroupResource().String()
	}
	streak := t.addTo(of, w)
	if t.noteLoop(streak, w); streak.Last().Outcome == Progress && w.Operator == t.h.Operator && !t.IsLooping(w) {
		t.progressed = w.Seq
	}
	return streak
}

func (t *Tracker) addTo(of Subject, w *history.Write) *Streak {
	streak, next := t.latest[of], Write{Write: w, Prompted: true}
	servesAnother := t.reasons.servesAnother(of, w)
	if streak != nil {
		previous := streak.Last()
		next.Pause, next.Prompted = w.At-previous.At, servesAnother || t.reasons.cameBetween(of, previous.Write, w)
		next.amidWork = t.progressed > previous.Seq
		// A skip makes a loop look like a timer.
		isLoop := t.h.IsAfterSkip(w.Seq) && t.IsLooping(w)
		next.OnTimer = !next.Prompted && !isLoop && next.Pause > Horizon(t.h.Policy.Pace(of.WatchIndex()).Window)
	}
	if streak == nil || !streak.Round.Holds(w.Seq) {
		streak = &Streak{Subject: of, Round: t.h.RoundOf(w.Seq), effects: map[uint64]bool{}}
		t.Streaks, t.latest[of] = append(t.Streaks, streak), streak
	}
	if rival := t.reasons.undoneBy[w.Target]; rival != "" {
		streak.FightsWith = rival
	}
	next.Outcome = streak.outcomeOf(w)
	streak.add(next, t.h)
	return streak
}

// noteLoop forgets the loops once they have all stopped, so that real work of the same kind counts again.
func (t *Tracker) noteLoop(streak *Streak, w *history.Write) {
	if w.At-t.loopedAt > Horizon(t.h.Policy.Pace(streak.WatchIndex()).Window) && !t.h.IsAfterSkip(w.Seq) {
		clear(t.looping)
	}
	if streak.Endless && !t.looping.Covers(w) {
		for _, each := range streak.Repeated() {
			t.looping.Add(each.Write)
		}
	}
	if t.looping.Covers(w) {
		t.loopedAt = w.At
	}
}

// IsLooping reports whether a write does nothing but what an endless streak repeats, on whichever object.
func (t *Tracker) IsLooping(w *history.Write) bool { return t.looping.Covers(w) }

// Latest returns a subject's last streak.
func (t *Tracker) Latest(of Subject) *Streak { return t.latest[of] }

// MayLoop returns a streak that is not known to be endless, and that could still have its next write by a time. It may return nil.
func (t *Tracker) MayLoop(at time.Duration) *Streak {
	for _, streak := range t.latest {
		if streak.Writer == t.h.Operator && streak.due(t.h) > at && !t.IsLooping(streak.Last().Write) {
			return streak
		}
	}
	return nil
}
