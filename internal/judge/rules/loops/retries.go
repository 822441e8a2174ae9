package loops

import (
	"math/bits"
	"time"

	"github.com/handsoff-e2e/handsoff/internal/ledger/history"
)

// Failures counts the reconciles that have failed, after each of which the operator tries again.
// One may show as a refusal, as a Warning Event, or as both.
type Failures struct{ refusals, warnings int }

// Add reports whether a write shows a failure.
func (f *Failures) Add(w *history.Write) bool {
	isRepeat := w.Object.IsEvent() && w.Verb != "create" && len(w.Target.Writes) > 0
	switch {
	case w.Warning, isRepeat && w.Target.Writes[0].Warning:
		f.warnings++
	case !w.Response.OK():
		f.refusals++
	default:
		return false
	}
	return true
}

func (f *Failures) count() int { return max(f.refusals, f.warnings) }

// BackOff reports whether there are several, and no more than a work queue's exponential back-off allows for in a time.
func (f *Failures) BackOff(span time.Duration) bool {
	return f.count() > 1 && f.count() <= futileRounds+bits.Len(uint(max(0, span)/firstRetry))
}

// failures counts those for the sequence's copy, from its last input up to an entry.
func (a *Analysis) failures(s *Sequence, before int) *Failures {
	failures := &Failures{}
	if s.copy == nil {
		return failures
	}
	since := max(s.copy.LastInputBefore(before).Entry.Began, s.writes[0].Process)
	for _, w := range a.run.OwnWrites(s.copy.Writes) {
		if w.Seq > since && w.Seq <= before {
			failures.Add(w)
		}
	}
	return failures
}

// retries is how many of a sequence's passes a back-off explains.
func (a *Analysis) retries(s *Sequence) int {
	if failures := a.failures(s, s.last().Seq); failures.BackOff(s.last().at - s.writes[0].at) {
		return failures.count()
	}
	return 0
}

// isBurst reports whether one object got more writes than a change and its retries may draw.
func (a *Analysis) isBurst(s *Sequence) bool {
	return s.bursts(a.WriteLimit(s), 0) && s.bursts(a.WriteLimit(s), a.retries(s))
}

// hasBackedOff reports whether a write belongs to a pass that came after a longer pause than any loop makes.
func (w timedWrite) hasBackedOff(window time.Duration) bool {
	return w.resumed > 0 && w.at-w.resumed < window
}
