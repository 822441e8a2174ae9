// Package trials words the differences that the trials of several families record.
package trials

import (
	"cmp"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/handsoff-e2e/handsoff/internal/base/lists"
	"github.com/handsoff-e2e/handsoff/internal/judge/rule"
	"github.com/handsoff-e2e/handsoff/internal/ledger"
	"github.com/handsoff-e2e/handsoff/internal/ledger/history"
	"github.com/handsoff-e2e/handsoff/internal/ledger/policy"
)

var words = map[ledger.Op]string{
	ledger.Add: "extra", ledger.Remove: "missing", ledger.Replace: "different", ledger.Refused: "refused",
	ledger.MoreCreated: "created in excess", ledger.MoreDeleted: "deleted in excess", ledger.Written: "still written",
}

// Of lists a check's trials. One that ended in differences is there twice.
func Of(run *rule.Run, check string) (trials []history.Stamped[ledger.Trial]) {
	return slices.DeleteFunc(slices.Clone(run.Trials), func(trial history.Stamped[ledger.Trial]) bool {
		return trial.Entry.Check != check || run.Copy(trial.Entry.Token) == nil || run.Copy(trial.Entry.Token).Refuted
	})
}

// Count is the number of a check's trials.
func Count(run *rule.Run, check string) int {
	return len(slices.DeleteFunc(Of(run, check), func(trial history.Stamped[ledger.Trial]) bool { return trial.Entry.Differences != nil }))
}

// Differences is the rule of a check that compares states. fault words what the operator then does, as in "does not reach its end state".
func Differences(check, fault string) rule.Rule {
	return func(run *rule.Run) (findings []rule.Finding) {
		for _, trial := range Of(run, check) {
			for _, alike := range lists.GroupBy(trial.Entry.Differences, sortOf) {
				findings = append(findings, finding(run, trial, alike, fault))
			}
		}
		return findings
	}
}

// sort is what the differences of one finding have in common, so that they have one cause, which its message names.
type sort struct {
	warns bool
	// inFieldsOf is empty for children that differ as a whole.
	inFieldsOf schema.GroupResource
}

func sortOf(d ledger.Difference) sort {
	if d.Path == "" {
		return sort{warns: d.Excuse != ""}
	}
	return sort{d.Excuse != "", d.Object.GroupResource()}
}

func finding(run *rule.Run, trial history.Stamped[ledger.Trial], differences []ledger.Difference, fault string) rule.Finding {
	c, first := run.Copy(trial.Entry.Token), differences[0]
	found := rule.Finding{Object: run.ObjectOf(c.Object), Fault: trial.Entry.Fault, Inputs: trial.Entry.Inputs, Warning: first.Excuse != ""}
	var signatures []policy.Signature
	for i, difference := range differences {
		if i > 0 && i <= rule.FieldsKept {
			found.Fields = append(found.Fields, describe(run, difference, difference.Object != first.Object))
		}
		signatures = append(signatures, policy.Signature{
			Act: policy.Act{Kind: run.Kind(difference.Object)}, Field: cmp.Or(string(difference.Path), policy.WholeObject), Detail: words[difference.Op],
		})
	}
	found.Message = fmt.Sprintf("%s, %s %s: %s", trial.Entry.Says, run.Operator, fault, describe(run, first, true))
	for _, more := range []string{first.Cause, first.Excuse} {
		if more != "" {
			found.Message += "; " + more
		}
	}
	if found.Fault != "" {
		// It has lost track of its work, which is what that family is about.
		found.Rule = "restart"
	}
	writes := slices.DeleteFunc(run.OwnWrites(c.Writes), func(w *history.Write) bool { return w.Seq > trial.Seq })
	return found.At(trial.Seq).With(run, writes).About(c).Stating(signatures...)
}

func describe(run *rule.Run, difference ledger.Difference, withObject bool) string {
	what := run.ObjectOf(difference.Object).String()
	switch {
	case difference.Path != "" && withObject:
		what = rule.FieldName(difference.Path) + " of " + what
	case difference.Path != "":
		what = rule.FieldName(difference.Path)
	}
	return what + " is " + words[difference.Op]
}
