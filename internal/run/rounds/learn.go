package rounds

import (
	"fmt"
	"slices"
	"time"

	"github.com/handsoff-e2e/handsoff/internal/judge/evidence"
	"github.com/handsoff-e2e/handsoff/internal/ledger"
	"github.com/handsoff-e2e/handsoff/internal/ledger/history"
	"github.com/handsoff-e2e/handsoff/internal/ledger/repetition"
)

// lateWork is a change for one of the run's own controls that came after a rest, with no input.
type lateWork struct {
	write         *history.Write
	gap           time.Duration
	afterCreation bool
}

// learnFrom takes a streak whose last write was a real change.
func (a *activity) learnFrom(h *history.History, streak *repetition.Streak) {
	c, w := streak.Copy, streak.Last().Write
	if c == nil || c.Check != "" || w.Operator != h.Operator || streak.Round.Starts || streak.Round.StepsOn(c) > 0 {
		return
	}
	if streak.Round.HasInput() {
		// Only the control that predates the operator can have no work left from an earlier round.
		start, _ := h.Phase(ledger.PhaseStart)
		if n := len(a.crossTalk); c.Seq < start.Seq && (n == 0 || !streak.Round.Holds(a.crossTalk[n-1].Seq)) {
			a.crossTalk = append(a.crossTalk, w)
		}
		return
	}
	gap, input := w.At-a.copyChangedAt[c], c.LastInputBefore(w.Seq).Entry
	a.worksUnprompted = a.worksUnprompted || gap > longPause
	// A rest waits for the first answer and for the working state anyway. What closely follows another's change is an answer to that.
	isAwaited := evidence.Reaction(h, c, input.Began) == w || !evidence.WasWorking(h, c, w.Seq)
	followsOthers := w.At-a.toldOfOthersAt < gap/4
	if gap > minPause && gap <= repetition.Horizon(h.Policy.Pace(c.Watch).Window) && !isAwaited && !followsOthers {
		a.lateWork = append(a.lateWork, lateWork{w, gap, input.Action == ledger.Create})
	}
}

// pauses are those that the operator has been seen to need.
type pauses struct{ afterCreation, afterEdit time.Duration }

func (p pauses) longest() time.Duration { return max(p.afterCreation, p.afterEdit) }

// learnt leaves out the late work that has turned out to be a loop.
func (a *activity) learnt(*history.History) (p pauses) {
	a.lateWork = slices.DeleteFunc(a.lateWork, func(late lateWork) bool { return a.tracker.IsLooping(late.write) })
	for _, late := range a.lateWork {
		pause := &p.afterEdit
		if late.afterCreation {
			pause = &p.afterCreation
		}
		if late.gap > *pause {
			*pause = withMargin(late.gap)
		}
	}
	return p
}

// crossTalkRounds rule out a stray write.
const crossTalkRounds = 3

// noteCrossTalk names the usual reason for a slow run, once.
func (e *Engine) noteCrossTalk() {
	if len(e.activity.crossTalk) < crossTalkRounds || e.crossTalkNoted || e.activity.worksUnprompted {
		return
	}
	e.crossTalkNoted = true
	w := e.activity.crossTalk[crossTalkRounds-1]
	note := history.Read(e.env.Journal, func(h *history.History) string {
		return fmt.Sprintf("a step on one %s makes %s write for the others, as to %s %s (ledger.jsonl:%d), which slows the run; "+
			"if the sample selects other copies, their children or their namespaces, narrow its selector",
			h.Kind(w.SoleCopy().Object), h.Operator, h.Kind(w.Target.Ref), w.Target.Path(), w.Seq)
	})
	e.env.Host.Note(note)
	e.env.Host.Progress(note)
}
