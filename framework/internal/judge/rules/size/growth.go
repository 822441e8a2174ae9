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
		growth, control := Measure(run.History, c, measured.Seq), run.ObjectOf(c.Object)
		if series, message := growth.describe(run, control); message != "" {
			finding := rule.Finding{Check: c.Check, Object: control, Sizes: series.Sizes, Message: message}
			findings = append(findings, finding.With(run, series.writes))
		}
	}
	return findings
})

// describe words the first size that grew, or returns "".
func (g Growth) describe(run *rule.Run, control rule.Object) (Series, string) {
	if g.Overflowed {
		return g.Stored, fmt.Sprintf("%s grew its writes until the API server refused one as too large, on %s", run.Operator, control)
	}
	first := slices.IndexFunc(g.trends, g.keptRising)
	if first < 0 {
		return Series{}, ""
	}
	t, what := g.trends[first], "what is stored"
	if t.ofRequests {
		what = "its requests"
	}
	series, where := t.Series, "for "+control.String()
	switch {
	case t.shared:
		where += ", in " + t.objects(run)
	case !t.ofRequests:
		series.Sizes, where = g.Stored.Sizes, where+" and its children"
	}
	return series, fmt.Sprintf("%s grew %s from %s to %s over %d edits of one length, %s",
		run.Operator, what, policy.Bytes(series.Sizes[0]), policy.Bytes(slices.Max(series.Sizes)), g.Edits, where)
}

// objects names the one that grew last, and says if there are more.
func (t trend) objects(run *rule.Run) string {
	grown := t.writes[len(t.writes)-1].Target
	for _, w := range t.writes {
		if w.Created() || w.Stored() != nil && w.AddsBytes() {
			grown = w.Target
		}
	}
	for _, w := range t.writes {
		if w.Target != grown {
			return run.ObjectOf(grown.Ref).String() + " and others of its kind"
		}
	}
	return run.ObjectOf(grown.Ref).String()
}

func describeLevel(run *rule.Run, held rule.Evidence) string {
	var parts []string
	for _, c := range run.Copies {
		measured, ok := c.Step(ledger.Measure)
		if !ok || c.Check != held.Check {
			continue
		}
		growth, request := Measure(run.History, c, measured.Seq), 0
		for _, t := range growth.trends {
			if t.ofRequests {
				request = max(request, t.last())
			}
		}
		if request > 0 {
			parts = append(parts, fmt.Sprintf("level over %d edits, at %s stored and %s a request",
				growth.Edits, policy.Bytes(growth.Stored.last()), policy.Bytes(request)))
		}
	}
	return cmp.Or(strings.Join(parts, "; "), peaksOf(run).describeRequests())
}
