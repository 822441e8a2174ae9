// Package repair judges whether the operator brings back what was taken away.
package repair

import (
	"github.com/handsoff-e2e/handsoff/internal/judge/rule"
	"github.com/handsoff-e2e/handsoff/internal/judge/rules/trials"
)

// Family has the checks.
var Family = rule.Family{
	Name: "repair",
	Checks: []rule.Check{
		{
			ID: "repair/deleted-child", Rule: trials.Differences("repair/deleted-child", "does not notice"),
			Situation: "with its children deleted one by one", Pass: rule.Says("each child that it would make again came back at once"),
		},
		{
			ID: "repair/changed-child", Rule: trials.Differences("repair/changed-child", "does not notice"),
			Situation: "with its children changed one by one", Pass: rule.Says("each value that it would set again came back at once"),
		},
		{
			ID: "repair/recreated", Rule: trials.Differences("repair/recreated", "does not serve it as it did the first"),
			Situation: "with the object made again under its name", Pass: rule.Says("it served an object that was made again under its name"),
		},
	},
}
