package loops

import (
	"slices"

	"github.com/handsoff-e2e/handsoff/internal/judge/evidence"
	"github.com/handsoff-e2e/handsoff/internal/ledger/history"
	"github.com/handsoff-e2e/handsoff/internal/ledger/policy"
)

// This file tells a loop's own writes from the rest. Other checks leave those out, so that one fault is reported once.
// They must judge every other write, or a loop that is waived or known would hide a second fault.

// signaturesOfLoops has each that a loop repeats, once.
func (a *Analysis) signaturesOfLoops() (all []policy.Signature) {
	for _, s := range a.Loops {
		for _, w := range s.Repeated() {
			for _, signature := range a.run.SignaturesOf(w) {
				if !slices.Contains(all, signature) {
					all = append(all, signature)
				}
			}
		}
	}
	return all
}

// IsLooping reports whether a write does nothing but what some loop repeats.
func (a *Analysis) IsLooping(w *history.Write) bool {
	isOther := func(s policy.Signature) bool { return !s.IsCoveredBy(a.repeated) }
	return a.looping[evidence.KindOf(w)] && !slices.ContainsFunc(a.run.SignaturesOf(w), isOther)
}

// IsPartOfLoop reports whether a sequence is a loop, or the same as one but cut short by the next input.
// Its other writes must then be no more than a change may draw.
func (a *Analysis) IsPartOfLoop(s *Sequence) bool {
	if !a.looping[s.kind()] {
		return false
	}
	others := slices.DeleteFunc(s.Writes(), a.IsLooping)
	return len(others) <= a.WriteLimit(s)*max(1, s.inputs)
}
