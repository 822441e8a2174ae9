package judge

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"github.com/handsoff-e2e/handsoff/internal/base/lists"
	"github.com/handsoff-e2e/handsoff/internal/judge/rule"
	"github.com/handsoff-e2e/handsoff/internal/ledger"
	"github.com/handsoff-e2e/handsoff/internal/ledger/policy"
)

// Cause is one thing that the operator does, with all the findings that show it.
type Cause struct {
	// ID is the same from run to run. A baseline goes by Signatures.
	ID string `json:"id"`
	// Verdict is Fail, Warn, or one of the two that only a cause can have.
	Verdict Verdict `json:"verdict"`
	Says    string  `json:"says"`
	policy.Act
	// Kinds is set, in place of the Act's Kind and Verb and of Fields, for a cause that spans kinds.
	Kinds  []string `json:"kinds,omitempty"`
	Fields []string `json:"fields,omitempty"`
	Checks []string `json:"checks"`
	// Findings has one for each object and check, cut down to this cause. The first is the worst.
	Findings []rule.Finding `json:"-"`
	// FindingCount is their number before a report cut the list.
	FindingCount int                `json:"findingCount"`
	Objects      int                `json:"objects"`
	Signatures   []policy.Signature `json:"signatures"`
	// OnlyWarns says that neither its rule nor `failOn` makes it a failure.
	OnlyWarns bool `json:"onlyWarns,omitempty"`
	// InBaseline says how the baseline has the same write, where that does not cover this cause.
	InBaseline string `json:"inBaseline,omitempty"`
	// Waivers are the entries that would waive it, and Reasons those of the entries that do.
	Waivers []string `json:"waivers,omitempty"`
	Reasons []string `json:"reasons,omitempty"`
}

// The verdicts of a cause that fails nothing.
const (
	Known  = Verdict(rule.Known)
	Waived = Verdict(rule.Waived)
)

var worstFirst = []Verdict{Fail, Warn, Known, Waived}

// causesOf also gives each finding in the results the ids of its causes.
func causesOf(run *rule.Run, results []Result) []Cause {
	var findings []*rule.Finding
	for _, result := range results {
		for _, list := range [][]rule.Finding{result.Findings, result.Warnings, result.Known, result.Waived} {
			for i := range list {
				findings = append(findings, &list[i])
			}
		}
	}
	causes, taken := []Cause{}, map[string]bool{}
	// What is accepted comes first, and so keeps its id when something new turns up beside it.
	for _, standing := range []rule.Standing{rule.Waived, rule.Known, ""} {
		alike := lists.Where(findings, func(f *rule.Finding) bool { return f.Standing == standing })
		for _, group := range groupsOf(alike) {
			cause := group.cause(run)
			cause.ID = freeID(cause, taken)
			for _, finding := range group.findings {
				finding.Causes = append(finding.Causes, cause.ID)
			}
			causes = append(causes, cause)
		}
	}
	slices.SortStableFunc(causes, func(a, b Cause) int {
		return cmp.Or(
			slices.Index(worstFirst, a.Verdict)-slices.Index(worstFirst, b.Verdict),
			harm(b)-harm(a), len(b.Checks)-len(a.Checks), b.Objects-a.Objects,
		)
	})
	return causes
}

// harm puts what a rule fails before what it warns of, and then what leaks or damages others' data before what only costs.
func harm(cause Cause) int {
	harmful := []string{"residue", "preserve", "collision", "scope", "secret"}
	points := slices.Index(harmful, ledger.FamilyOf(cause.Rule))
	if cause.WouldFail() {
		points += 1 + len(harmful)
	}
	return points
}

// WouldFail reports whether its rule fails it, whatever the profile, a baseline or a replay has made of that.
func (c Cause) WouldFail() bool {
	return slices.ContainsFunc(c.Signatures, func(s policy.Signature) bool { return !s.Warning })
}

// freeID leaves out which fields of the status were written, the targets and the details, as timing may decide those.
// They count only to tell a cause from the accepted one that it would otherwise share its id with.
func freeID(cause Cause, taken map[string]bool) string {
	id := digest(cause.Act, slices.Compact(lists.Map(cause.Fields, areaOf)))
	if taken[id] {
		id = digest(cause.Act, append(slices.Clone(cause.Waivers), string(cause.Verdict)))
	}
	taken[id] = true
	return id
}

func digest(act policy.Act, more []string) string {
	words := append([]string{act.Rule, act.Verb, act.Kind, act.Subresource}, more...)
	sum := sha256.Sum256([]byte(strings.Join(words, "\n")))
	return fmt.Sprintf("%x", sum[:4])
}

func (g *group) cause(run *rule.Run) Cause {
	cause, objects := Cause{Verdict: cmp.Or(Verdict(g.findings[0].Standing), Warn)}, map[rule.Object]bool{}
	var failures []policy.Signature
	for _, whole := range g.findings {
		finding := whole.Narrowed(run, func(s policy.Signature) bool { return g.signatures[s] })
		cause.Findings, objects[finding.Object] = append(cause.Findings, finding), true
		cause.Checks = lists.AppendNew(cause.Checks, finding.Check)
		if !finding.Warning {
			cause.Verdict = Fail
		}
		for _, s := range finding.Signatures() {
			cause.Signatures = appendLargest(cause.Signatures, s)
			if run.WouldFail(finding, s) {
				failures = appendLargest(failures, s)
			}
			if s.SpansKinds() {
				cause.Kinds = lists.AppendNew(cause.Kinds, s.Kind)
			} else if s.Field != "" && s.Field != policy.WholeObject {
				cause.Fields = lists.AppendNew(cause.Fields, s.Field)
			}
		}
		for _, i := range waiversOf(run, finding) {
			cause.Reasons = lists.AppendNew(cause.Reasons, run.Policy.Waivers[i].Reason)
		}
	}
	slices.Sort(cause.Kinds)
	slices.Sort(cause.Fields)
	slices.SortStableFunc(cause.Findings, func(a, b rule.Finding) int { return severity(b) - severity(a) })
	cause.Act, cause.Objects = placeOf(cause.Signatures[0]).Act, len(objects)
	cause.Says, cause.OnlyWarns = describeCause(cause), failures == nil
	if cause.Verdict == Fail {
		cause.InBaseline = compareToBaseline(run.Policy.Baseline, failures)
	}
	switch {
	case cause.Verdict == Waived:
	case failures != nil:
		// An entry that took in its warnings too would cover those once they fail.
		cause.Waivers = lists.Map(rule.WaiversFor(failures), rule.FormatWaiver)
	default:
		cause.Waivers = lists.Map(rule.WaiversFor(cause.Signatures), rule.FormatWaiver)
	}
	return cause
}

// appendLargest keeps one of the signatures that differ only in their Amount.
func appendLargest(list []policy.Signature, s policy.Signature) []policy.Signature {
	i := slices.IndexFunc(list, func(each policy.Signature) bool {
		each.Amount = s.Amount
		return each == s
	})
	if i < 0 {
		return append(list, s)
	}
	if !s.IsWithin(list[i].Amount) {
		list[i] = s
	}
	return list
}

// severity picks a cause's example: a failure, and one whose writes had an effect.
func severity(finding rule.Finding) (points int) {
	if !finding.Warning {
		points += 2
	}
	if slices.ContainsFunc(finding.Signatures(), func(s policy.Signature) bool { return !s.ChangesNothing() }) {
		points++
	}
	return points
}
