// Package failure judges whether the operator copes with what goes missing or is refused.
package failure

import "github.com/handsoff-e2e/handsoff/internal/judge/rule"

// Family needs no rule of its own for a deletion that never ends: the checks are charged with what residue finds.
var Family = rule.Family{
	Name:      "failure",
	AddedInV2: true,
	Checks: []rule.Check{
		{
			ID: "failure/companion", Situation: "with its companions deleted first", Needs: rule.GarbageCollection,
			Pass: rule.Says("no finalizer of its own held a control whose companions had been deleted"),
		},
		{
			ID: "failure/namespace", Situation: "with its namespace deleted", Needs: rule.GarbageCollection,
			Pass: rule.Says("no finalizer of its own held a control whose namespace was being deleted"),
		},
		{ID: "failure/quota", Rule: hastyRetries, Pass: describeRetries, NotExercised: nothingRefused, RestsOnTiming: true},
	},
}
