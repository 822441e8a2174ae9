// Package size judges whether the operator's writes stay bounded.
package size

import (
	"github.com/handsoff-e2e/handsoff/internal/judge/rule"
	"github.com/handsoff-e2e/handsoff/internal/ledger"
)

const (
	requestID     = "size/request"
	annotationsID = "size/annotations"
	largeInputID  = "size/large-input"
	neighboursID  = "size/neighbours"
)

// Family judges any check's series of edits, and any check's large control.
var Family = rule.Family{
	Name:     "size",
	AnyCheck: rule.Check{Rule: GrowthOver(ledger.SeriesEdit), NotExercised: largeInputIgnored},
	Checks: []rule.Check{
		{
			ID: requestID,
			Rule: func(run *rule.Run) []rule.Finding {
				return append(largeBodies(run), rule.Only(requestID, overflows)(run)...)
			},
			Pass:     func(run *rule.Run, _ rule.Evidence) string { return peaksOf(run).describeRequests() },
			Measures: func(run *rule.Run) []rule.Measure { return peaksOf(run).requestMeasures() },
		},
		{
			ID:       annotationsID,
			Rule:     rule.Only(annotationsID, overflows),
			Pass:     func(run *rule.Run, _ rule.Evidence) string { return peaksOf(run).describeAnnotations() },
			Measures: func(run *rule.Run) []rule.Measure { return peaksOf(run).annotationMeasures() },
		},
		{ID: "size/growth", Pass: DescribeLevel, RestsOnTiming: true},
		{ID: largeInputID, Rule: rule.Only(largeInputID, overflows), Pass: describeLargeInput},
		{ID: neighboursID, Rule: escalations, Pass: describeNeighbours, NotExercised: idleNeighbours, Doubt: exitedNeighbour},
	},
}
