package residue

import (
	"fmt"

	"github.com/handsoff-e2e/handsoff/internal/judge/rule"
	"github.com/handsoff-e2e/handsoff/internal/ledger"
	"github.com/handsoff-e2e/handsoff/internal/ledger/history"
)

// revivals finds each control that the operator created after its deletion, as an apply or a CreateOrUpdate does from a stale cache.
func revivals(run *rule.Run) (findings []rule.Finding) {
	for _, control := range run.Copies {
		deleted, wasDeleted := control.Step(ledger.Delete)
		// An operator may provide the one object of a fixed name, and a namesake's may be its child.
		isItsOwnName := !control.HasFixedName() && len(control.Namesakes) == 0
		if !wasDeleted || !isItsOwnName || control.Role == ledger.Decoy {
			continue
		}
		for _, w := range run.OwnWrites(control.Self.Writes) {
			if w.Seq > deleted.Entry.Began && w.Created() && w.SoleCopy() == control {
				finding := rule.Finding{Check: deletedID, Object: run.ObjectOf(control.Object), RestsOnTiming: true}.About(control)
				finding.Message = fmt.Sprintf("%s was deleted, and %s created it again", finding.Object, run.Operator)
				findings = append(findings, finding.With(run, []*history.Write{w}))
			}
		}
	}
	return findings
}
