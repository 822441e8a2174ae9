package size

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/handsoff-e2e/handsoff/internal/base/lists"
	"github.com/handsoff-e2e/handsoff/internal/base/pointer"
	"github.com/handsoff-e2e/handsoff/internal/judge/rule"
	"github.com/handsoff-e2e/handsoff/internal/ledger"
	"github.com/handsoff-e2e/handsoff/internal/ledger/growth"
	"github.com/handsoff-e2e/handsoff/internal/ledger/history"
	"github.com/handsoff-e2e/handsoff/internal/ledger/policy"
)

// measured is a series that came to its end.
type measured struct {
	growth.Growth
	control *history.Copy
}

var allSeries = rule.Once(func(run *rule.Run) (all []measured) {
	for _, c := range run.Copies {
		if end, ok := c.Step(ledger.Measure); ok {
			all = append(all, measured{growth.Measure(run.History, c, end.Seq), c})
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

// overlappingSeries doubts only a ledger of format 1 with several watches. Their series ran at once, which hides a shared object's growth.
func overlappingSeries(run *rule.Run) string {
	if !run.HasRounds() && len(run.Policy.Watches) > 1 {
		return rule.NeedsNewRun
	}
	return ""
}

// judge reports each leak apart, so that waiving one hides no other.
func (m measured) judge(run *rule.Run) (findings []rule.Finding) {
	if m.Overflowed && m.Round.IsChurn() && (m.Edits == 1 || len(escalations(run)) > 0) {
		// It was too large already, or two operators have made it so.
		return nil
	}
	if m.Overflowed {
		control := run.ObjectOf(m.control.Object)
		message := fmt.Sprintf("%s grew its writes until the API server refused one as too large, on %s", run.Operator, control)
		return []rule.Finding{m.complete(run, rule.Finding{Sizes: m.Stored.Sizes, Message: message}, m.Stored.Writes)}
	}
	explained := map[*history.Write]bool{}
	for _, t := range m.Trends {
		// Requests grow with the object that they carry, and managedFields with the number of objects.
		follows := t.Of == growth.Requests || t.Of == growth.ManagedFields && t.Writes[len(t.Writes)-1].Created()
		if !m.KeptRising(t) || follows && explained[t.Writes[0]] {
			continue
		}
		findings = append(findings, m.describe(run, t, len(findings) == 0))
		for _, w := range t.Writes {
			explained[w] = true
		}
	}
	return findings
}

// describe gives the first finding on what is stored the size of the control with all its children.
func (m measured) describe(run *rule.Run, t growth.Trend, isFirst bool) rule.Finding {
	control := run.ObjectOf(m.control.Object).String()
	finding, where := rule.Finding{Sizes: t.Sizes, Amount: t.BytesPerEdit()}, "for "+control
	switch {
	case t.Shared, t.Of == growth.ManagedFields, !isFirst:
		if objects := grownObjects(run, t); objects != control {
			where += ", in " + objects
		}
	case t.Of == growth.Content:
		finding.Sizes, where = m.Stored.Sizes, where+" and its children"
	}
	finding.Message = fmt.Sprintf("%s grew %s from %s to %s over %s, %s",
		run.Operator, t.Of, policy.Bytes(finding.Sizes[0]), policy.Bytes(slices.Max(finding.Sizes)), m.describeRounds(), where)
	switch last := t.Writes[len(t.Writes)-1]; {
	case t.Of == growth.ManagedFields:
		// No version has that among its changes.
		const field = "/metadata/managedFields"
		finding.Fields = []string{field}
		finding = finding.Stating(policy.Signature{Act: policy.Act{Kind: run.Kind(last.Object)}, Field: field})
	case t.Of == growth.Content && m.Round.IsChurn():
		finding.Fields = grownFields(t.Writes[len(t.Writes)/2:])
	}
	return m.complete(run, finding, t.Writes)
}

// complete ties a finding to the control. Over churn that holds also where the writes went to a shared object.
func (m measured) complete(run *rule.Run, finding rule.Finding, writes []*history.Write) rule.Finding {
	if finding.Object = run.ObjectOf(m.control.Object); m.Round != ledger.TimerRound {
		finding.Check = m.control.Check
	}
	if m.Round.IsChurn() {
		return finding.With(run, writes).About(m.control)
	}
	return finding.With(run, writes)
}

func (m measured) describeRounds() string {
	switch m.Round {
	case ledger.RelatedRound:
		return english.Plural(m.Edits, "round", "") + " in which related objects came and went"
	case ledger.TimerRound:
		return english.Plural(m.Edits, "firing", "") + " of a timer, with no input"
	case ledger.MetadataRound:
		return english.Plural(m.Edits, "change", "") + " to nothing but metadata"
	}
	return fmt.Sprintf("%d edits of one length", m.Edits)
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
	return lists.SortedSet(fields)
}

// grownObjects names the one that grew last, and says if there are more.
func grownObjects(run *rule.Run, t growth.Trend) string {
	grown := t.Writes[len(t.Writes)-1].Target
	for _, w := range t.Writes {
		if w.Created() || w.Stored() != nil && w.AddsBytes() {
			grown = w.Target
		}
	}
	if slices.ContainsFunc(t.Writes, func(w *history.Write) bool { return w.Target != grown }) {
		return run.ObjectOf(grown.Ref).String() + " and others of its kind"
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
func (m measured) describeLevel() string {
	request := 0
	for _, t := range m.Trends {
		if t.Of == growth.Requests {
			request = max(request, t.Last())
		}
	}
	switch {
	case m.Round.IsChurn() && len(m.Trends) == 0:
		return "it stored nothing over " + m.describeRounds()
	case m.Round.IsChurn():
		return fmt.Sprintf("level over %s, at %s stored", m.describeRounds(), policy.Bytes(m.Stored.Last()))
	case request > 0:
		return fmt.Sprintf("level over %d edits, at %s stored and %s a request", m.Edits, policy.Bytes(m.Stored.Last()), policy.Bytes(request))
	}
	return ""
}
