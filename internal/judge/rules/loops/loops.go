// Package loops finds the writes that the operator repeats with no reason. It has no check of its own:
// quiet, events and restart work from it.
package loops

import (
	"slices"
	"time"

	"github.com/handsoff-e2e/handsoff/internal/judge/evidence"
	"github.com/handsoff-e2e/handsoff/internal/judge/rule"
	"github.com/handsoff-e2e/handsoff/internal/ledger"
	"github.com/handsoff-e2e/handsoff/internal/ledger/history"
	"github.com/handsoff-e2e/handsoff/internal/ledger/policy"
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
	// repeated is what the writes of Loops do.
	repeated []policy.Signature
	// renewals may be those of a leader lock of no known shape.
	renewals []*history.Write

	stuck      map[*history.Object]bool
	activities map[subject]*activity
	actedOn    map[*history.Object]bool
	around     surroundings
}

// In analyses the operator's writes that are in scope.
var In = rule.Once(func(run *rule.Run) *Analysis {
	a := &Analysis{
		run: run, stuck: stuckObjects(run), around: surroundingsOf(run),
		activities: map[subject]*activity{}, actedOn: map[*history.Object]bool{},
	}
	a.All = a.split()
	last := lastSequences(a.All)
	for _, s := range a.All {
		switch {
		case s.loops(a.window(s)) && a.goesOn(s, last[s.subjectInProcess()]):
			a.Loops = append(a.Loops, s)
		case a.isBurst(s):
			a.Bursts = append(a.Bursts, s)
		case s.isLate(s.last(), a.window(s)):
			a.endingLate = append(a.endingLate, s)
		}
	}
	a.looping, a.repeated = kindsOf(a.Loops), a.signaturesOfLoops()
	a.unaided = kindsOf(slices.DeleteFunc(slices.Clone(a.Loops), a.metSlowReplies))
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

// kindsOf returns the kinds of write that the sequences repeat.
func kindsOf(sequences []*Sequence) evidence.WriteKinds {
	kinds := evidence.WriteKinds{}
	for _, s := range sequences {
		for _, w := range s.Repeated() {
			kinds[evidence.KindOf(w)] = true
		}
	}
	return kinds
}

// NeedsSlowReplies reports whether a loop showed only while the recorder held back replies.
func (a *Analysis) NeedsSlowReplies(s *Sequence) bool {
	return a.metSlowReplies(s) && !a.unaided[s.kind()]
}

// metSlowReplies also covers a control that was edited beside the slowed one, since one worker may serve both.
func (a *Analysis) metSlowReplies(s *Sequence) bool {
	if s.wasSlowed() {
		return true
	}
	if s.copy == nil || s.commonest() != timeOnly {
		return false
	}
	first := s.writes[0]
	edited := s.copy.LastInputBefore(first.Seq)
	return slices.ContainsFunc(a.run.Copies, func(c *history.Copy) bool {
		slowed, wasSlowed := c.Step(ledger.SlowEdit)
		idle := phaseAt(a.run, slowed.Seq)
		return wasSlowed && first.Process < idle.Seq && edited.Seq > idle.Seq
	})
}

// OthersChanged reports whether another writer changed one of a copy's objects between two entries, if only in reply.
func (a *Analysis) OthersChanged(c *history.Copy, from, to int) bool {
	return a.activity(subject{copy: c}).othersChanged(from, to, nil)
}

// OthersInputs counts what other writers did before an entry that is a new reason to look at a copy.
func (a *Analysis) OthersInputs(c *history.Copy, before int) int {
	return a.activity(subject{copy: c}).inputs.countBefore(before) + a.around.inNamespace[c.Object.Namespace].countBetween(c.Seq, before)
}
