// Package loops finds the writes that the operator repeats with no reason. It has no check of its own:
// quiet, events and restart work from it.
package loops

import (
	"slices"
	"time"

	"github.com/handsoff-e2e/handsoff/framework/internal/judge/evidence"
	"github.com/handsoff-e2e/handsoff/framework/internal/judge/rule"
	"github.com/handsoff-e2e/handsoff/framework/internal/ledger"
	"github.com/handsoff-e2e/handsoff/framework/internal/ledger/history"
)

// Analysis sorts out the sequences that are more than a reaction.
type Analysis struct {
	// Loops do not end, and Bursts have more writes than a change may draw.
	All, Loops, Bursts []*Sequence

	run *rule.Run
	// endingLate have a late last write, and are not known to be loops.
	endingLate []*Sequence
	// looping are the kinds of write in Loops, and unaided those that need no slow reply to loop.
	looping, unaided evidence.WriteKinds

	stuck      map[*history.Object]bool
	activities map[subject]*activity
	// foreignChanges are when the operator was sent another's change to a shared cluster's own objects.
	foreignChanges []history.Moment
}

// In analyses the operator's writes that are in scope.
var In = rule.Once(func(run *rule.Run) *Analysis {
	a := &Analysis{run: run, stuck: stuckObjects(run), activities: map[subject]*activity{}, foreignChanges: foreignChanges(run)}
	a.All = a.split()
	ended := rested(run, a.All)
	for _, s := range a.All {
		_, late := s.late(a.window(s))
		switch {
		// The harness itself ends a loop that needs slow replies.
		case s.loops(a.window(s)) && (!ended[s.subjectInProcess()] || s.wasSlowed()):
			a.Loops = append(a.Loops, s)
		case s.bursts(a.WriteLimit(s)):
			a.Bursts = append(a.Bursts, s)
		case late:
			a.endingLate = append(a.endingLate, s)
		}
	}
	a.looping = KindsOf(a.Loops)
	a.unaided = KindsOf(slices.DeleteFunc(slices.Clone(a.Loops), a.metSlowReplies))
	return a
})

func (a *Analysis) window(s *Sequence) time.Duration {
	return a.run.Policy.Pace(watchOf(s.copy)).Window
}

// WriteLimit is the limits.writesPerChange that applies.
func (a *Analysis) WriteLimit(s *Sequence) int {
	limit, _ := a.run.Policy.PerChange(watchOf(s.copy))
	return limit
}

// KindsOf returns the kinds of write that the sequences repeat.
func KindsOf(sequences []*Sequence) evidence.WriteKinds {
	kinds := evidence.WriteKinds{}
	for _, s := range sequences {
		for _, w := range s.Repeated() {
			kinds[evidence.KindOf(w)] = true
		}
	}
	return kinds
}

// IsLooping reports whether a write is of a kind that some loop repeats.
func (a *Analysis) IsLooping(w *history.Write) bool { return a.looping[evidence.KindOf(w)] }

// IsPartOfLoop reports whether a sequence is a loop, or the same as one but cut short by the next input.
func (a *Analysis) IsPartOfLoop(s *Sequence) bool { return a.looping[s.kind()] }

// NeedsSlowReplies reports whether a loop showed only while the recorder held back replies.
func (a *Analysis) NeedsSlowReplies(s *Sequence) bool {
	return a.metSlowReplies(s) && !a.unaided[s.kind()]
}

// metSlowReplies also covers a control that was edited beside the slowed one, since one worker may serve both.
func (a *Analysis) metSlowReplies(s *Sequence) bool {
	if s.wasSlowed() {
		return true
	}
	idle, reached := a.run.Phase(ledger.PhaseIdle)
	first := s.writes[0]
	return reached && s.copy != nil && s.commonest() == timeOnly &&
		first.Process < idle.Seq && s.copy.LastInputBefore(first.Seq).Seq > idle.Seq &&
		slices.ContainsFunc(a.run.Copies, func(c *history.Copy) bool {
			_, slowed := c.Step(ledger.SlowEdit)
			return slowed
		})
}

// UndecidedUntil is the time until which a late write may yet turn out to be a loop.
func (a *Analysis) UndecidedUntil() (until time.Duration) {
	for _, s := range slices.Concat(a.endingLate, a.Bursts) {
		longestPause := horizon(a.window(s))
		if last, late := s.late(a.window(s)); late && last.pause <= longestPause && !a.IsPartOfLoop(s) {
			until = max(until, last.At+longestPause)
		}
	}
	return until
}

// OthersActed reports whether another writer changed one of a copy's objects of its own accord, between a moment and an entry.
func (a *Analysis) OthersActed(c *history.Copy, since history.Moment, before int) bool {
	return a.activity(subject{copy: c}).latestInput(before, since) != since
}
