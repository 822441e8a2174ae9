package size

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/handsoff-e2e/handsoff/framework/internal/judge/rule"
	"github.com/handsoff-e2e/handsoff/framework/internal/ledger"
	"github.com/handsoff-e2e/handsoff/framework/internal/ledger/policy"
)

// growthFindings has one finding for each series of edits over which a size did not level off.
var growthFindings = rule.Once(func(run *rule.Run) (findings []rule.Finding) {
	for _, c := range run.Copies {
		measured, ok := c.Step(ledger.Measure)
		if !ok {
			continue
		}
		growth := Measure(run.History, c, measured.Seq)
		control := run.ObjectOf(c.Object)
		series, message := growth.Stored, ""
		switch {
		case growth.Overflowed:
			message = fmt.Sprintf("%s grew its writes until the API server refused one as too large, on %s", run.Operator, control)
		case series.Excess > growthSlack:
			message = fmt.Sprintf("%s grew what is stored %s, for %s and its children", run.Operator, growth.span(series), control)
		case growth.Request.Excess > growthSlack:
			series = growth.Request
			message = fmt.Sprintf("%s grew its requests %s, for %s", run.Operator, growth.span(series), control)
		default:
			continue
		}
		finding := rule.Finding{Check: c.Check, Object: control, Sizes: series.Sizes, Message: message}
		findings = append(findings, finding.With(run, series.writes))
	}
	return findings
})

func (g Growth) span(series Series) string {
	return fmt.Sprintf("from %s to %s over %d edits of one length", policy.Bytes(series.Sizes[0]), policy.Bytes(slices.Max(series.Sizes)), g.Edits)
}

func describeLevel(run *rule.Run, held rule.Evidence) string {
	var parts []string
	for _, c := range run.Copies {
		measured, ok := c.Step(ledger.Measure)
		if !ok || c.Check != held.Check {
			continue
		}
		if growth := Measure(run.History, c, measured.Seq); len(growth.Request.Sizes) > 0 {
			parts = append(parts, fmt.Sprintf("level over %d edits, at %s stored and %s a request", growth.Edits, lastOf(growth.Stored), lastOf(growth.Request)))
		}
	}
	return cmp.Or(strings.Join(parts, "; "), peaksOf(run).describeRequests())
}

func lastOf(series Series) policy.Bytes { return policy.Bytes(series.Sizes[len(series.Sizes)-1]) }
