package judge

import (
	"github.com/handsoff-e2e/handsoff/internal/judge/evidence"
	"github.com/handsoff-e2e/handsoff/internal/judge/rule"
	"github.com/handsoff-e2e/handsoff/internal/judge/rules/events"
	"github.com/handsoff-e2e/handsoff/internal/judge/rules/loops"
	"github.com/handsoff-e2e/handsoff/internal/ledger/history"
)

// Repetition is what the waits need to know of an operator that does not come to rest.
type Repetition = loops.Outlook

// RepetitionIn reads the ledger so far.
func RepetitionIn(h *history.History) Repetition {
	run := rule.NewRun(h, families)
	analysis := loops.In(run)
	known := analysis.Outlook()
	for _, flood := range events.Floods(run) {
		if analysis.IsInThisShowing(flood[0].Seq) {
			known.Kinds[evidence.KindOf(flood[0])] = true
		}
	}
	return known
}
