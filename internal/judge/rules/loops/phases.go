package loops

import (
	"slices"

	"github.com/handsoff-e2e/handsoff/internal/judge/rule"
	"github.com/handsoff-e2e/handsoff/internal/ledger"
	"github.com/handsoff-e2e/handsoff/internal/ledger/history"
)

// phaseAt returns the phase that an entry lies in. A second showing has an idle and a restart phase of its own.
func phaseAt(run *rule.Run, seq int) history.Stamped[ledger.Phase] {
	for _, phase := range slices.Backward(run.Phases) {
		if phase.Seq < seq {
			return phase
		}
	}
	return history.Stamped[ledger.Phase]{}
}

// checksAct reports whether an entry comes before the first idle phase, or while checks act for a second showing.
func checksAct(run *rule.Run, seq int) bool {
	idle, _ := run.Phase(ledger.PhaseIdle)
	return seq < idle.Seq || phaseAt(run, seq).Entry.Name == ledger.PhaseConfirm
}

// LongestWithoutInput is the longest time, in seconds, in which a loop had the chance to show.
func LongestWithoutInput(run *rule.Run) (seconds float64) {
	for i := 1; i < len(run.Intervals); i++ {
		if !checksAct(run, run.Intervals[i].Seq) {
			seconds = max(seconds, (run.Intervals[i].At - run.Intervals[i-1].At).Seconds())
		}
	}
	return seconds
}
