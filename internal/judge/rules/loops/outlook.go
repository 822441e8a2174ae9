package loops

import (
	"maps"
	"slices"
	"time"

	"github.com/handsoff-e2e/handsoff/internal/judge/evidence"
	"github.com/handsoff-e2e/handsoff/internal/ledger"
)

// Outlook is what the waits of a run need to know of an operator that does not come to rest.
type Outlook struct {
	// Kinds are the kinds of write that it is known to repeat.
	Kinds evidence.WriteKinds
	// MayBegin is the time until which a late write may yet turn out to be a loop, and MayEnd that until which a loop may yet end.
	MayBegin, MayEnd time.Duration
}

// Outlook takes nothing over from a first showing, so that the second one watches for just as long.
func (a *Analysis) Outlook() Outlook {
	loops, bursts := a.ofThisShowing(a.Loops), a.ofThisShowing(a.Bursts)
	outlook := Outlook{Kinds: kindsOf(slices.Concat(loops, bursts))}
	looping, settled := kindsOf(loops), evidence.WriteKinds{}
	for _, s := range loops {
		if !settled[s.kind()] && (s.wasSlowed() || a.isBeyondDoubt(s)) {
			maps.Copy(settled, kindsOf([]*Sequence{s}))
		}
	}
	for _, s := range a.All {
		last, window := s.last(), a.window(s)
		switch {
		case settled[s.kind()]:
		case looping[s.kind()]:
			outlook.MayEnd = max(outlook.MayEnd, last.At+horizon(window))
		case s.isLate(last, window) && last.pause <= horizon(window):
			outlook.MayBegin = max(outlook.MayBegin, last.At+horizon(window))
		}
	}
	return outlook
}

// IsInThisShowing reports whether an entry follows the start of the second showing, if there is one.
func (a *Analysis) IsInThisShowing(seq int) bool {
	second, _ := a.run.Phase(ledger.PhaseConfirm)
	return seq > second.Seq
}

func (a *Analysis) ofThisShowing(sequences []*Sequence) []*Sequence {
	return slices.DeleteFunc(slices.Clone(sequences), func(s *Sequence) bool { return !a.IsInThisShowing(s.writes[0].Seq) })
}
