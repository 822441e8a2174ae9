// Package deep judges whether the operator reaches the same end state when things go wrong.
package deep

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/dustin/go-humanize/english"

	"github.com/handsoff-e2e/handsoff/internal/judge/rule"
	"github.com/handsoff-e2e/handsoff/internal/ledger"
	"github.com/handsoff-e2e/handsoff/internal/ledger/history"
	"github.com/handsoff-e2e/handsoff/internal/ledger/policy"
)

// Family reports each fault under the check that injected it.
var Family = rule.Family{
	Name:   "deep",
	Rule:   differingEndStates,
	Checks: []rule.Check{check("deep/kill"), check("deep/refusals"), check("deep/lost-reply"), check("deep/slow-replies"), check("deep/expired-watch")},
}

func check(id string) rule.Check {
	return rule.Check{ID: id, Pass: describeFaults, NotExercised: noFaultMet}
}

var differenceWords = map[ledger.Op]string{ledger.Add: "extra", ledger.Remove: "missing", ledger.Replace: "different"}

// differingEndStates has one finding for each fault after which a copy did not reach its end state.
func differingEndStates(run *rule.Run) (findings []rule.Finding) {
	for _, trial := range run.Trials {
		differences := trial.Entry.Differences
		if len(differences) == 0 {
			continue
		}
		c, first := run.Copy(trial.Entry.Token), differences[0]
		finding := rule.Finding{Check: trial.Entry.Check, Object: run.ObjectOf(c.Object), Fault: trial.Entry.Fault}
		for _, difference := range differences[:min(len(differences), rule.FieldsKept)] {
			field := fmt.Sprintf("%s%s is %s", run.ObjectOf(difference.Object), difference.Path, differenceWords[difference.Op])
			finding.Fields = append(finding.Fields, field)
		}
		what := run.ObjectOf(first.Object).String()
		if first.Path != "" {
			what = rule.FieldName(first.Path) + " of " + what
		}
		finding.Message = fmt.Sprintf("%s, %s does not reach its end state: %s is %s", trial.Entry.Says, run.Operator, what, differenceWords[first.Op])
		finding = finding.With(run, run.OwnWrites(c.Writes)).Stating(signaturesOf(run, differences)...)
		// It has lost track of its work, which is what that family is about.
		finding.Rule = "restart"
		findings = append(findings, finding)
	}
	return findings
}

func signaturesOf(run *rule.Run, differences []ledger.Difference) (signatures []policy.Signature) {
	for _, difference := range differences {
		signatures = append(signatures, policy.Signature{
			Act: policy.Act{Kind: run.Kind(difference.Object)}, Field: cmp.Or(string(difference.Path), policy.WholeObject), Detail: differenceWords[difference.Op],
		})
	}
	return signatures
}

func describeFaults(run *rule.Run, held rule.Evidence) string {
	return fmt.Sprintf("the same end state after each of %s, from seed %d", english.Plural(faultsOf(run, held.Check), "fault", ""), run.Seed)
}

func noFaultMet(run *rule.Run, id string) []string {
	if faultsOf(run, id) == 0 {
		return []string{run.Operator + " made no write that could meet the fault"}
	}
	return nil
}

func faultsOf(run *rule.Run, check string) int {
	return len(slices.DeleteFunc(slices.Clone(run.Trials), func(trial history.Stamped[ledger.Trial]) bool { return trial.Entry.Check != check }))
}
