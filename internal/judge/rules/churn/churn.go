// Package churn judges whether the operator stores no more while things come and go.
package churn

import (
	"github.com/handsoff-e2e/handsoff/internal/judge/rule"
	"github.com/handsoff-e2e/handsoff/internal/judge/rules/size"
	"github.com/handsoff-e2e/handsoff/internal/ledger"
)

// Family holds rounds of churn to the rule for a series of edits.
var Family = rule.Family{
	Name: "churn",
	Checks: []rule.Check{
		{
			ID: "churn/related", Rule: size.GrowthOver(ledger.RelatedRound), NeedsRounds: true,
			Pass: size.DescribeLevel, Situation: "while related objects came and went",
		},
		{
			ID: "churn/metadata", Rule: size.GrowthOver(ledger.MetadataRound), NeedsRounds: true,
			Pass: size.DescribeLevel, Situation: "while only metadata changed",
		},
	},
}
