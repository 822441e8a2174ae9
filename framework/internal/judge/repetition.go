package judge

import (
	"slices"
	"time"

	"github.com/handsoff-e2e/handsoff/framework/internal/judge/evidence"
	"github.com/handsoff-e2e/handsoff/framework/internal/judge/rule"
	"github.com/handsoff-e2e/handsoff/framework/internal/judge/rules/events"
	"github.com/handsoff-e2e/handsoff/framework/internal/judge/rules/loops"
	"github.com/handsoff-e2e/handsoff/framework/internal/ledger/history"
)

// Repetition is what the waits need to know of an operator that does not come to rest.
type Repetition struct {
	// Kinds are the kinds of write that it is known to repeat.
	Kinds evidence.WriteKinds
	// MayBegin is the time until which a late write may yet turn out to be a loop, and MayEnd that until which a loop may yet end.
	MayBegin, MayEnd time.Duration
}

// RepetitionIn reads the ledger so far.
func RepetitionIn(h *history.History) Repetition {
	run := rule.NewRun(h, families)
	analysis := loops.In(run)
	known := Repetition{Kinds: loops.KindsOf(slices.Concat(analysis.Loops, analysis.Bursts))}
	known.MayBegin, known.MayEnd = analysis.UndecidedUntil()
	for _, flood := range events.Floods(run) {
		known.Kinds[evidence.KindOf(flood[0])] = true
	}
	return known
}
