package scope

import (
	"fmt"

	"github.com/handsoff-e2e/handsoff/internal/base/lists"
	"github.com/handsoff-e2e/handsoff/internal/base/pointer"
	"github.com/handsoff-e2e/handsoff/internal/judge/evidence"
	"github.com/handsoff-e2e/handsoff/internal/judge/rule"
	"github.com/handsoff-e2e/handsoff/internal/ledger"
	"github.com/handsoff-e2e/handsoff/internal/ledger/history"
	"github.com/handsoff-e2e/handsoff/internal/ledger/policy"
)

// webhookFindings has one for each object outside the filter that the operator's mutating webhooks changed.
func webhookFindings(run *rule.Run) (findings []rule.Finding) {
	if len(evidence.Webhooks(run.History, evidence.Mutating)) == 0 {
		return nil
	}
	for _, object := range run.Admitted {
		asPatch := policy.Allow{Group: object.Group, Resource: object.Resource, Namespace: object.Namespace, Name: object.Name, Verbs: []string{"patch"}}
		if object.Copy != nil || !rule.Permits(run.Policy.Allow, asPatch) {
			findings = append(findings, admissionFinding(run, object))
		}
	}
	return findings
}

func admissionFinding(run *rule.Run, object *history.Object) rule.Finding {
	finding := rule.Finding{Check: bystandersID, Object: run.ObjectOf(object.Ref), Why: "no watch in the profile covers it"}
	signature := policy.Signature{Act: policy.Act{Verb: "admit"}, Target: policy.OnOther, Role: policy.OfBystander}
	subject := finding.Object.String() + " belongs to someone else"
	if c := object.Copy; c != nil {
		finding.Check, finding.Why, signature.Role = c.Check, c.Why, policy.OfDecoy
		signature.Target = map[ledger.Part]policy.Target{
			ledger.Self: policy.OnSample, ledger.Companion: policy.OnCompanion, ledger.Child: policy.OnChild,
		}[object.Part]
		subject = finding.Object.String() + " is outside the filter"
	} else if latest := object.Latest(); latest != nil && latest.Why != "" {
		finding.Why = latest.Why
	}
	finding.Message = fmt.Sprintf("%s, and %s's mutating webhook changed it", subject, run.Operator)

	var fields []pointer.Pointer
	for _, step := range object.Steps {
		var changes []ledger.Change
		for _, path := range step.Entry.Admitted {
			changes, fields = append(changes, ledger.Change{Op: ledger.Replace, Path: path}), append(fields, path)
		}
		if len(changes) > 0 {
			finding.Timeline = append(finding.Timeline, rule.Event{Verb: "ADMIT", Effect: rule.DescribeChanges(changes), Ledger: step.Seq})
		}
	}
	finding.Writes = len(finding.Timeline)
	var signatures []policy.Signature
	for _, field := range lists.SortedSet(fields) {
		signature.Field = string(field)
		signatures = append(signatures, signature)
	}
	return finding.Stating(signatures...)
}
