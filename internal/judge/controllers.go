package judge

import (
	"fmt"
	"slices"

	"github.com/handsoff-e2e/handsoff/internal/base/lists"
	"github.com/handsoff-e2e/handsoff/internal/judge/rule"
	"github.com/handsoff-e2e/handsoff/internal/judge/rules/residue"
)

// With no kube-controller-manager some deletions never finish. An operator may rightly wait for
// one, try it again, or say so in Events, and the rules on those things cannot judge its copy.

// explains reports whether a finding may be no more than the operator's answer to the deletion.
func explains(run *rule.Run, p residue.PendingDeletion, finding rule.Finding) bool {
	if !slices.ContainsFunc(families, func(family rule.Family) bool { return family.Name == finding.Rule && family.NeedsDeletionsToFinish }) {
		return false
	}
	if finding.LeftBehind {
		// What was left behind is left all the same, unless it is on its way out.
		return finding.Object == run.ObjectOf(p.Object.Ref)
	}
	if finding.Copy() != nil {
		return finding.Copy() == p.Control
	}
	return finding.Object == run.ObjectOf(p.Control.Object) || finding.Object == run.ObjectOf(p.Object.Ref)
}

// skippedChecks holds the checks that needed kube-controller-manager, each with the reason and then the findings that were set aside.
type skippedChecks map[string][]string

// setAsideUnjudged takes out the findings that the lack of kube-controller-manager may have caused.
func setAsideUnjudged(run *rule.Run, findings []rule.Finding) ([]rule.Finding, skippedChecks) {
	pending, checks := residue.PendingDeletions(run.History, run.Copies), skippedChecks{}
	skip := func(check string, p residue.PendingDeletion) {
		if checks[check] == nil {
			const reason = "it needs kube-controller-manager, which this cluster lacks: %s waits for %s"
			checks[check] = []string{fmt.Sprintf(reason, run.ObjectOf(p.Object.Ref), p.WaitsFor)}
		}
	}
	for _, p := range pending {
		// A pass would say that the child can go, which nothing has tried.
		if check, _ := run.BuiltIn(p.Control.Check); p.Unfinalized && check.NeedsGarbageCollection {
			skip(check.ID, p)
		}
	}
	var kept []rule.Finding
	for _, finding := range findings {
		i := slices.IndexFunc(pending, func(p residue.PendingDeletion) bool { return explains(run, p, finding) })
		if i < 0 {
			kept = append(kept, finding)
		} else if !finding.Warning {
			skip(finding.Check, pending[i])
			checks[finding.Check] = append(checks[finding.Check], "not judged: "+finding.Message)
		}
	}
	return kept, checks
}

// apply turns a pass into a skip. A finding on another control, a doubt and an error all stand.
func (s skippedChecks) apply(result Result) Result {
	said := s[result.ID]
	if said == nil {
		return result
	}
	notes := lists.First(said, 2)
	if result.Verdict == Pass || result.Verdict == Warn || result.Verdict == Skip && len(result.NotExercised) > 0 {
		result.Verdict, result.Summary, notes = Skip, said[0], notes[1:]
	}
	result.Notes = append(result.Notes, notes...)
	return result
}
