// Package restart judges whether the operator repeats or misses work when it is restarted.
package restart

import (
	"github.com/handsoff-e2e/handsoff/internal/judge/rule"
)

const unchangedID = "restart/unchanged"

// Family compares what the operator does after a restart with what it did before.
var Family = rule.Family{
	Name:                   "restart",
	NeedsDeletionsToFinish: true,
	Checks: []rule.Check{
		{ID: unchangedID, Rule: changesAtRestart, Pass: rule.Says("the restart changed no control, companion or child"), NotExercised: nothingAtRest, NeedsRounds: true},
		{ID: "restart/catch-up", Rule: missedChanges, Pass: describeCatchUp, NotExercised: nothingToMiss, NeedsRounds: true},
	},
}
