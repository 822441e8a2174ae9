package scope

import (
	"fmt"
	"slices"

	"github.com/handsoff-e2e/handsoff/framework/internal/judge/evidence"
	"github.com/handsoff-e2e/handsoff/framework/internal/judge/rule"
	"github.com/handsoff-e2e/handsoff/framework/internal/ledger"
	"github.com/handsoff-e2e/handsoff/framework/internal/ledger/history"
	"github.com/handsoff-e2e/handsoff/framework/internal/ledger/policy"
)

// webhookFindings blames the operator for what admission added to a decoy, if it has a mutating webhook.
func webhookFindings(run *rule.Run) []rule.Finding {
	if len(evidence.Webhooks(run.History, evidence.Mutating)) == 0 {
		return nil
	}
	var findings []rule.Finding
	for _, c := range run.Copies {
		stamped := slices.IndexFunc(c.Steps, func(step history.Stamped[ledger.Step]) bool {
			return step.Entry.Object == c.Object && len(step.Entry.Added) > 0
		})
		if c.Role != ledger.Decoy || stamped < 0 {
			continue
		}
		step, decoy := c.Steps[stamped], run.ObjectOf(c.Object)
		changes := make([]ledger.Change, len(step.Entry.Added))
		signatures := make([]policy.Signature, len(changes))
		for i, path := range step.Entry.Added {
			signatures[i] = policy.Signature{Act: policy.Act{Verb: "admit"}, Target: policy.OnSample, Field: string(path)}
			changes[i] = ledger.Change{Op: ledger.Add, Path: path}
		}
		findings = append(findings, rule.Finding{
			Check: c.Check, Object: decoy, Why: c.Why, Writes: 1,
			Message:  fmt.Sprintf("%s is outside the filter, and %s's mutating webhook changed it", decoy, run.Operator),
			Timeline: []rule.Event{{Verb: "ADMIT", Effect: rule.DescribeChanges(changes), Ledger: step.Seq}},
		}.Stating(signatures...))
	}
	return findings
}
