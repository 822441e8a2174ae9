// Package collision judges whether the operator tells its own objects from others with the same name, or in the same namespace.
package collision

import "github.com/handsoff-e2e/handsoff/internal/judge/rule"

const (
	nameID     = "collision/name"
	namesakeID = "collision/namesake"
	siblingsID = "collision/siblings"
)

// Family leaves a write to a decoy among the namesakes to the scope rule, which charges the check that made it.
var Family = rule.Family{
	Name: "collision",
	Checks: []rule.Check{
		{ID: nameID, Rule: writesToForeign, Pass: describeForeign, NotExercised: nothingInTheWay, Situation: "with a child's name in use"},
		{
			ID: namesakeID, Rule: confusedNamesakes, Situation: "beside a namesake in another namespace", NeedsRounds: true,
			Pass: rule.Says("a control kept what it had while its namesakes came, changed and went"),
		},
		{
			ID: siblingsID, Rule: takenFromSibling, Situation: "beside another match", NeedsRounds: true,
			Pass: rule.Says("a control kept its children while another came, changed and went in its namespace"),
		},
	},
}
