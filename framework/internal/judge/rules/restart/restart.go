// Package restart judges whether the operator repeats or misses work when it is restarted.
package restart

import (
	"github.com/handsoff-e2e/handsoff/framework/internal/judge/rule"
)

// Family compares what the operator does after a restart with what it did before.
var Family = rule.Family{
	Name:                   "restart",
	NeedsDeletionsToFinish: true,
	Checks: []rule.Check{
		{ID: "restart/unchanged", Rule: changesAtRestart, Pass: rule.Says("the restart changed no control, companion or child"), RestsOnTiming: true},
		{ID: "restart/catch-up", Rule: missedChanges, Pass: rule.Says("it reacted as usual to what changed while it was down"), NotExercised: nothingToMiss, RestsOnTiming: true},
	},
}
