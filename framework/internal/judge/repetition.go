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

// Unrest is what the waits need to know of an operator that does not come to rest.
type Unrest struct {
	// Habits are the kinds of write that it is known to repeat.
	Habits evidence.Habits
	// Undecided is the time until which a late write may yet turn out to be a loop.
	Undecided time.Duration
}

// UnrestOf reads the ledger so far.
func UnrestOf(h *history.History) Unrest {
	run := rule.NewRun(h, families)
	analysis := loops.In(run)
	known := Unrest{Habits: loops.HabitsOf(slices.Concat(analysis.Loops, analysis.Bursts)), Undecided: analysis.UndecidedUntil()}
	for _, flood := range events.Floods(run) {
		known.Habits[evidence.HabitOf(flood[0])] = true
	}
	return known
}
