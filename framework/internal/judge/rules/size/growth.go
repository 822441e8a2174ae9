package size

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/handsoff-e2e/handsoff/framework/internal/base/pointer"
	"github.com/handsoff-e2e/handsoff/framework/internal/judge/rule"
	"github.com/handsoff-e2e/handsoff/framework/internal/ledger"
	"github.com/handsoff-e2e/handsoff/framework/internal/ledger/history"
	"github.com/handsoff-e2e/handsoff/framework/internal/ledger/policy"
)

// measured is a series that came to its end.
type measured struct {
	Growth
	control *history.Copy
}

var allSeries = rule.Once(func(run *rule.Run) (all []measured) {
	for _, c := range run.Copies {
		if end, ok := c.Step(ledger.Measure); ok {
			all = append(all, measured{Measure(run.History, c, end.Seq), c})
		}
	}
	return all
})

// GrowthOver has one finding for each series of such rounds over which a size did not level off.
func GrowthOver(rounds ...ledger.Action) rule.Rule {
	return func(run *rule.Run) (findings []rule.Finding) {
		for _, series := range allSeries(run) {
			if finding, grew := series.judge(run); grew && slices.Contains(rounds, series.Round) {
				findings = append(findings, finding)
			}
		}
		return findings
	}
}

// judge words the first size that grew.
func (m measured) judge(run *rule.Run) (finding rule.Finding, grew bool) {
	control := run.ObjectOf(m.control.Object)
	finding = rule.Finding{Check: m.control.Check, Object: control, Sizes: m.Stored.Sizes}
	if m.Overflowed {
		finding.Message = fmt.Sprintf("%s grew its writes until the API server refused one as too large, on %s", run.Operator, control)
		return m.complete(run, finding, m.Stored.writes), true
	}
	first := slices.IndexFunc(m.trends, m.keptRising)
	if first < 0 {
		return rule.Finding{}, false
	}
	t, where := m.trends[first], "for "+control.String()
	switch {
	case t.shared, t.of == managedFields:
		finding.Sizes, where = t.Sizes, where+", in "+t.objects(run)
	case t.of == content:
		where += " and its children"
	default:
		finding.Sizes = t.Sizes
	}
	finding.Message = fmt.Sprintf("%s grew %s from %s to %s over %s, %s",
		run.Operator, t.of, policy.Bytes(finding.Sizes[0]), policy.Bytes(slices.Max(finding.Sizes)), m.describeRounds(), where)
	switch {
	case t.of == managedFields:
		finding.Fields = []string{"/metadata/managedFields"}
	case t.of == content && m.Round.IsChurn():
		finding.Fields = grownFields(t.writes[len(t.writes)/2:])
	}
	return m.complete(run, finding, t.writes), true
}

// complete ties a finding over churn to its control, also where the writes went to a shared object.
func (m measured) complete(run *rule.Run, finding rule.Finding, writes []*history.Write) rule.Finding {
	if m.Round.IsChurn() {
		return finding.With(run, writes).About(m.control)
	}
	return finding.With(run, writes)
}

func (g Growth) describeRounds() string {
	switch g.Round {
	case ledger.RelatedRound:
		return english.Plural(g.Edits, "round", "") + " in which related objects came and went"
	case ledger.MetadataRound:
		return english.Plural(g.Edits, "change", "") + " to nothing but metadata"
	}
	return fmt.Sprintf("%d edits of one length", g.Edits)
}

// grownFields names where the writes added bytes. It stops short of a new key, which is named after what came and went.
func grownFields(writes []*history.Write) (fields []string) {
	const depth = 2
	for _, w := range writes {
		for _, change := range w.Changes() {
			keys := change.Path.Keys()
			if change.Op == ledger.Add && len(keys) > 1 {
				keys = keys[:len(keys)-1]
			}
			if w.AddsBytes() && change.Op != ledger.Remove && change.Substantial() {
				fields = append(fields, string(pointer.To(keys[:min(len(keys), depth)]...)))
			}
		}
	}
	slices.Sort(fields)
	return slices.Compact(fields)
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

// DescribeLevel words the pass of a check whose series levelled off.
func DescribeLevel(run *rule.Run, held rule.Evidence) string {
	var parts []string
	for _, series := range allSeries(run) {
		if series.control.Check != held.Check {
			continue
		}
		request := 0
		for _, t := range series.trends {
			if t.of == requests {
				request = max(request, t.last())
			}
		}
		rounds := fmt.Sprintf("%d edits", series.Edits)
		if series.Round.IsChurn() {
			rounds = series.describeRounds()
		}
		switch {
		case series.Round.IsChurn() && len(series.trends) == 0:
			parts = append(parts, "it stored nothing over "+rounds)
		case series.Round.IsChurn(), request > 0:
			parts = append(parts, fmt.Sprintf("level over %s, at %s stored and %s a request",
				rounds, policy.Bytes(series.Stored.last()), policy.Bytes(request)))
		}
	}
	return cmp.Or(strings.Join(parts, "; "), peaksOf(run).describeRequests())
}
