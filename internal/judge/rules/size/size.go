// Package size judges whether the operator's writes stay bounded.
package size

import "github.com/handsoff-e2e/handsoff/internal/judge/rule"

const (
	requestID     = "size/request"
	annotationsID = "size/annotations"
	largeInputID  = "size/large-input"
	neighboursID  = "size/neighbours"
)

// Family holds every write to the limits.
var Family = rule.Family{
	Name: "size",
	Rule: overflows,
	Checks: []rule.Check{
		{ID: requestID, Rule: largeBodies, Pass: func(run *rule.Run, _ rule.Evidence) string { return peaksOf(run).describeRequests() }},
		{ID: annotationsID, Pass: func(run *rule.Run, _ rule.Evidence) string { return peaksOf(run).describeAnnotations() }},
		{ID: "size/growth", Rule: growthOverEditsAndTime, Pass: DescribeLevel, Doubt: overlappingSeries},
		{ID: largeInputID, NotExercised: largeInputIgnored, Pass: describeLargeInput},
		{ID: neighboursID, Rule: escalations, Pass: describeNeighbours, NotExercised: idleNeighbours, Doubt: exitedNeighbour},
	},
}
