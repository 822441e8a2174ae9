// Package churn judges whether the operator stores no more while things come and go.
package churn

import (
	"github.com/handsoff-e2e/handsoff/internal/judge/rule"
	"github.com/handsoff-e2e/handsoff/internal/judge/rules/size"
	"github.com/handsoff-e2e/handsoff/internal/ledger"
)

// Family holds any check's rounds of churn to the rule for a series of edits.
var Family = rule.Family{
	Name:      "churn",
	AddedInV2: true,
	AnyCheck:  rule.Check{Rule: size.GrowthOver(ledger.RelatedRound, ledger.MetadataRound)},
	Checks: []rule.Check{
		{ID: "churn/related", Pass: size.DescribeLevel, RestsOnTiming: true, Situation: "while related objects came and went"},
		{ID: "churn/metadata", Pass: size.DescribeLevel, RestsOnTiming: true, Situation: "while only metadata changed"},
	},
}
