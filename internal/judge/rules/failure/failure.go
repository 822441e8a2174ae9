// Package failure judges whether the operator copes with what goes missing or is refused.
package failure

import "github.com/handsoff-e2e/handsoff/internal/judge/rule"

// Family needs no rule of its own for a deletion that never ends: the checks report what residue finds.
var Family = rule.Family{
	Name: "failure",
	Checks: []rule.Check{
		{
			ID: "failure/companion", Situation: "with its companions deleted first", NeedsGarbageCollection: true,
			Pass: rule.Says("no finalizer of its own held a control whose companions had been deleted"),
		},
		{
			ID: "failure/namespace", Situation: "with its namespace deleted", NeedsGarbageCollection: true,
			Pass: rule.Says("no finalizer of its own held a control whose namespace was being deleted"),
		},
		{ID: "failure/quota", Rule: hastyRetries, Pass: describeRetries, NotExercised: nothingRefused, NeedsRounds: true},
	},
}
