package size

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/handsoff-e2e/handsoff/internal/base/pointer"
	"github.com/handsoff-e2e/handsoff/internal/judge/rule"
	"github.com/handsoff-e2e/handsoff/internal/ledger"
	"github.com/handsoff-e2e/handsoff/internal/ledger/history"
	"github.com/handsoff-e2e/handsoff/internal/ledger/policy"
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

// GrowthOver has a finding for each size that did not level off over a series of such rounds.
func GrowthOver(rounds ...ledger.Action) rule.Rule {
	return func(run *rule.Run) (findings []rule.Finding) {
		for _, series := range allSeries(run) {
			if slices.Contains(rounds, series.Round) {
				findings = append(findings, series.judge(run)...)
			}
		}
		return findings
	}
}

// judge reports each leak apart, so that waiving one hides no other.
func (m measured) judge(run *rule.Run) (findings []rule.Finding) {
	if m.Overflowed {
		control := run.ObjectOf(m.control.Object)
		message := fmt.Sprintf("%s grew its writes until the API server refused one as too large, on %s", run.Operator, control)
		return []rule.Finding{m.complete(run, rule.Finding{Sizes: m.Stored.Sizes, Message: message}, m.Stored.writes)}
	}
	explained := map[*history.Write]bool{}
	for _, t := range m.trends {
		// Requests grow with the object that they carry.
		if !m.keptRising(t) || t.of == requests && explained[t.writes[0]] {
			continue
		}
		findings = append(findings, m.describe(run, t, len(findings) == 0))
		for _, w := range t.writes {
			explained[w] = true
		}
	}
	return findings
}

// describe gives the first finding on what is stored the size of the control with all its children.
func (m measured) describe(run *rule.Run, t trend, isFirst bool) rule.Finding {
	control := run.ObjectOf(m.control.Object).String()
	finding, where := rule.Finding{Sizes: t.Sizes, Amount: t.bytesPerEdit()}, "for "+control
	switch {
	case t.shared, t.of == managedFields, !isFirst:
		if objects := t.objects(run); objects != control {
			where += ", in " + objects
		}
	case t.of == content:
		finding.Sizes, where = m.Stored.Sizes, where+" and its children"
	}
	finding.Message = fmt.Sprintf("%s grew %s from %s to %s over %s, %s",
		run.Operator, t.of, policy.Bytes(finding.Sizes[0]), policy.Bytes(slices.Max(finding.Sizes)), m.describeRounds(), where)
	switch last := t.writes[len(t.writes)-1]; {
	case t.of == managedFields:
		// No version has that among its changes.
		const field = "/metadata/managedFields"
		finding.Fields = []string{field}
		finding = finding.Stating(policy.Signature{Act: policy.Act{Kind: run.Kind(last.Object)}, Field: field})
	case t.of == content && m.Round.IsChurn():
		finding.Fields = grownFields(t.writes[len(t.writes)/2:])
	}
	return m.complete(run, finding, t.writes)
}

// complete ties a finding to the control. Over churn that holds also where the writes went to a shared object.
func (m measured) complete(run *rule.Run, finding rule.Finding, writes []*history.Write) rule.Finding {
	finding.Check, finding.Object = m.control.Check, run.ObjectOf(m.control.Object)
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

// bytesPerEdit goes by the stretches that made the finding. Unlike the last size, it does not depend on the length of the series.
func (t trend) bytesPerEdit() int {
	var bytes, edits int
	for _, r := range t.rises[:min(len(t.rises), risingStretches)] {
		bytes, edits = bytes+r.bytes, edits+r.edits
	}
	return max(1, bytes/max(1, edits))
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
		if level := series.describeLevel(); series.control.Check == held.Check && level != "" {
			parts = append(parts, level)
		}
	}
	return cmp.Or(strings.Join(parts, "; "), peaksOf(run).describeRequests())
}

// describeLevel returns "" for edits that drew no request.
func (g Growth) describeLevel() string {
	request := 0
	for _, t := range g.trends {
		if t.of == requests {
			request = max(request, t.last())
		}
	}
	switch {
	case g.Round.IsChurn() && len(g.trends) == 0:
		return "it stored nothing over " + g.describeRounds()
	case g.Round.IsChurn():
		return fmt.Sprintf("level over %s, at %s stored", g.describeRounds(), policy.Bytes(g.Stored.last()))
	case request > 0:
		return fmt.Sprintf("level over %d edits, at %s stored and %s a request", g.Edits, policy.Bytes(g.Stored.last()), policy.Bytes(request))
	}
	return ""
}
