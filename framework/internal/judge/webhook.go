package judge

import (
	"fmt"
	"slices"

	"github.com/handsoff-e2e/handsoff/framework/internal/judge/evidence"
	"github.com/handsoff-e2e/handsoff/framework/internal/ledger"
	"github.com/handsoff-e2e/handsoff/framework/internal/ledger/history"
)

// webhookFindings blames the operator for what admission added to a decoy, if it has a mutating webhook.
func webhookFindings(h *history.History) []Finding {
	if len(evidence.Webhooks(h, evidence.Mutating)) == 0 {
		return nil
	}
	var findings []Finding
	for _, c := range h.Copies {
		stamped := slices.IndexFunc(c.Steps, func(step history.Stamped[ledger.Step]) bool {
			return step.Entry.Object == c.Object && len(step.Entry.Added) > 0
		})
		if c.Role != ledger.Decoy || stamped < 0 {
			continue
		}
		step, decoy := c.Steps[stamped], objectOf(h, c.Object)
		changes := make([]ledger.Change, len(step.Entry.Added))
		for i, path := range step.Entry.Added {
			changes[i] = ledger.Change{Op: ledger.Add, Path: path}
		}
		findings = append(findings, Finding{
			Rule: "scope", Check: c.Check, Object: decoy, Why: c.Why, Writes: 1,
			Message:  fmt.Sprintf("%s is outside the filter, and %s's mutating webhook changed it", decoy, h.Operator),
			Timeline: []Event{{Verb: "ADMIT", Effect: describeChanges(changes), Ledger: step.Seq}},
		})
	}
	return findings
}
