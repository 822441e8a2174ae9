package rounds

import (
	"slices"
	"time"

	"github.com/handsoff-e2e/handsoff/internal/judge/evidence"
	"github.com/handsoff-e2e/handsoff/internal/ledger/history"
	"github.com/handsoff-e2e/handsoff/internal/ledger/repetition"
)

// activity reads the ledger as it grows, and tells what happens from what only repeats.
type activity struct {
	tracker *repetition.Tracker
	// writes and versions count those that have been read.
	writes, versions int

	// last is when something last happened, what words it, and gaps are the times between the latest such things in this round.
	last time.Duration
	what string
	gaps []time.Duration
	// began is when the round's steps were over.
	began time.Duration
	// throttle is the longest even gap that the operator has kept to, as its client's rate limit makes it.
	throttle time.Duration

	// changedAt is the last real change. A request counts once after it: asked and written hold those that have.
	changedAt history.Moment
	asked     map[*history.Use]*history.Moment
	written   map[repetition.Subject]bool

	// These are of this round: the objects that have changed, and the copies that are left to their loops.
	changed map[*history.Object]bool
	looping map[*history.Copy]bool

	copyChangedAt map[*history.Copy]time.Duration
	// toldOfOthersAt is when someone else last changed an object of a kind that the operator watches.
	toldOfOthersAt time.Duration
	lateWork       []lateWork
	// newInVainAt is when a timer first drew one of the kinds of write in inVain.
	newInVainAt time.Duration
	inVain      map[repetition.Kind]bool
	// crossTalk has a write for each round in which the steps on other copies changed one of the run's own.
	crossTalk []*history.Write
	// worksUnprompted says that late work or a timer could explain those as well.
	worksUnprompted bool
}

func newActivity(h *history.History) *activity {
	return &activity{
		tracker: repetition.NewTracker(h), asked: map[*history.Use]*history.Moment{}, written: map[repetition.Subject]bool{},
		changed: map[*history.Object]bool{}, looping: map[*history.Copy]bool{},
		copyChangedAt: map[*history.Copy]time.Duration{}, inVain: map[repetition.Kind]bool{},
	}
}

// beginRound takes the time at which its steps were over.
func (a *activity) beginRound(h *history.History, now time.Duration) {
	clear(a.changed)
	clear(a.looping)
	if a.gaps, a.began = nil, now; h.OpenRound().HasInput() {
		a.noteChange(history.Moment{Seq: h.OpenRound().Began.Seq, At: now}, "the harness's last step")
	}
}

func (a *activity) note(at time.Duration, what string) {
	if at <= a.last {
		return
	}
	if a.last >= a.began {
		a.gaps = append(a.gaps[max(0, len(a.gaps)+1-recentGaps):], at-a.last)
	}
	a.last, a.what = at, what
	if len(a.gaps) == recentGaps {
		middle := slices.Sorted(slices.Values(a.gaps))[recentGaps/4 : recentGaps*3/4]
		if least := middle[0]; slices.Max(middle) < least+least/10 {
			a.throttle = max(a.throttle, least)
		}
	}
}

func (a *activity) noteChange(at history.Moment, what string) {
	a.note(at.At, what)
	a.changedAt = at
	clear(a.asked)
	clear(a.written)
}

// usualGap is long for an operator that throttles itself, and on a busy machine.
func (a *activity) usualGap() time.Duration {
	if len(a.gaps) == 0 {
		return 0
	}
	return slices.Sorted(slices.Values(a.gaps))[(len(a.gaps)-1)/2]
}

// read takes in what is new, and returns the time up to which all is known. That is short of now while a request is in flight.
func (a *activity) read(h *history.History, now, pause time.Duration) (known time.Duration) {
	known, upTo := now, h.Last.Seq+1
	for ; a.writes < len(h.Writes); a.writes++ {
		w := h.Writes[a.writes]
		if !h.Observed(w) {
			known, upTo = w.At, w.Seq
			break
		}
		a.readVersions(h, w.Seq)
		a.readWrite(h, w, pause)
	}
	// Who made a later version is not known yet.
	a.readVersions(h, upTo)
	return min(known, a.readReads(h, now))
}

func (a *activity) readVersions(h *history.History, upTo int) {
	for ; a.versions < len(h.Versions) && h.Versions[a.versions].Seq < upTo; a.versions++ {
		version := h.Versions[a.versions]
		object := h.Object(version.Object)
		isLooping := slices.ContainsFunc(object.Related, func(c *history.Copy) bool { return a.looping[c] })
		if !h.IsOthersChange(version) {
			continue
		}
		if len(evidence.OpenWatches(h.Process(h.Operator), object.GroupResource())) > 0 {
			a.toldOfOthersAt = version.At
		}
		if len(object.Related) > 0 && !isLooping {
			a.noteChangeOf(h, object, version.Moment)
		}
	}
}

func (a *activity) noteChangeOf(h *history.History, object *history.Object, at history.Moment) {
	a.noteChange(at, "a change to "+h.Kind(object.Ref)+" "+object.Path())
	a.changed[object] = true
	for _, c := range object.Related {
		a.copyChangedAt[c] = at.At
	}
}

func (a *activity) readWrite(h *history.History, w *history.Write, pause time.Duration) {
	streak := a.tracker.Add(w)
	if streak == nil {
		return
	}
	last := streak.Last()
	if kind := repetition.KindOf(w); h.IsAfterSkip(w.Seq) && last.Outcome.InVain() && !a.inVain[kind] {
		a.inVain[kind], a.newInVainAt = true, w.At
	}
	switch {
	case a.tracker.IsLooping(w):
		a.looping[streak.Copy] = true
	case last.OnTimer, last.Outcome == repetition.Heartbeat:
	case last.Outcome.Changes():
		a.learnFrom(h, streak)
		a.noteChangeOf(h, w.Target, history.Moment{Seq: w.Seq, At: w.Answered.At})
	case !a.written[streak.Subject], last.Pause <= pause:
		// Writes in vain that follow each other closely are a burst or a loop, and the round must show which.
		a.written[streak.Subject] = true
		a.note(w.Answered.At, "a write to "+h.Kind(w.Target.Ref)+" "+w.Target.Path())
	}
}

// readReads returns when the first that is in flight was sent, or now.
func (a *activity) readReads(h *history.History, now time.Duration) (known time.Duration) {
	var answers []*history.Use
	known = now
	for _, use := range h.Uses {
		isRead := use.Verb == "get" || use.Verb == "list" || use.Verb == "watch"
		if !isRead || use.IsLease() || use.Asked.Seq < a.changedAt.Seq && use.Answered.Seq > use.Asked.Seq {
			continue
		}
		first, isCounted := a.asked[use]
		if !isCounted {
			first = new(use.Asked)
		}
		switch {
		case first == nil:
		case use.Answered.Seq > first.Seq:
			a.asked[use], answers = nil, append(answers, use)
		case first.Seq > h.Process(h.Operator).Started.Seq:
			a.asked[use], known = first, min(known, first.At)
		}
	}
	slices.SortFunc(answers, func(x, y *history.Use) int { return x.Answered.Seq - y.Answered.Seq })
	for _, use := range answers {
		a.note(use.Answered.At, "a read of "+use.GroupResource().String())
	}
	return known
}
