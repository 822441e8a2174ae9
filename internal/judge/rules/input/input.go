// Package input judges whether the operator copes with each object that the API server accepts.
package input

import (
	"github.com/handsoff-e2e/handsoff/internal/judge/rule"
	"github.com/handsoff-e2e/handsoff/internal/judge/rules/trials"
)

// Family has the checks.
var Family = rule.Family{
	Name: "input",
	Checks: []rule.Check{
		{
			ID: "input/long-name", Rule: trials.Differences("input/long-name", "cannot make a child"),
			Situation: "with a long name", Pass: rule.Says("no child was refused for an object with the longest name that is accepted"),
		},
		{ID: "input/panic", Rule: crashes, Pass: rule.Says("it logged no panic, and kept running")},
	},
}
