package judge

import (
	"fmt"
	"slices"

	"github.com/handsoff-e2e/handsoff/framework/internal/ledger"
	"github.com/handsoff-e2e/handsoff/framework/internal/ledger/history"
)

var differenceWords = map[ledger.Op]string{ledger.Add: "extra", ledger.Remove: "missing", ledger.Replace: "different"}

// trialFindings has one finding for each fault after which a copy did not reach its end state.
func trialFindings(h *history.History) (findings []Finding) {
	for _, trial := range h.Trials {
		differences := trial.Entry.Differences
		if len(differences) == 0 {
			continue
		}
		c, first := h.Copy(trial.Entry.Token), differences[0]
		finding := Finding{Check: trial.Entry.Check, Object: objectOf(h, c.Object), Fault: trial.Entry.Fault}
		for _, difference := range differences[:min(len(differences), fieldsKept)] {
			finding.Fields = append(finding.Fields, fmt.Sprintf("%s%s is %s", objectOf(h, difference.Object), difference.Path, differenceWords[difference.Op]))
		}
		what := objectOf(h, first.Object).String()
		if first.Path != "" {
			what = nameOf(first.Path) + " of " + what
		}
		finding.Message = fmt.Sprintf("%s, %s does not reach its end state: %s is %s", trial.Entry.Says, h.Operator, what, differenceWords[first.Op])
		finding = finding.with(h, operatorWrites(h, c.Writes))
		// It has lost track of its work, which is what that family is about.
		finding.Rule = "restart"
		findings = append(findings, finding)
	}
	return findings
}

// blameFaults charges to a deep check what the rules found only under its fault.
func blameFaults(h *history.History, findings []Finding) {
	deep, ran := h.Phase(ledger.PhaseDeep)
	if !ran {
		return
	}
	anyway := map[string]bool{}
	for _, finding := range findings {
		anyway[finding.Check] = anyway[finding.Check] || finding.seq < deep.Seq && !finding.Warning
	}
	for i, finding := range findings {
		if anyway[finding.Check] || finding.Warning || remarksOn(h, finding.Check).has(ledger.Waived) {
			continue
		}
		for _, trial := range slices.Backward(h.Trials) {
			// A copy of this phase has a fault of its own, or none. Any other has the latest.
			isOwn := finding.of != nil && finding.of.Seq > deep.Seq
			if isOwn && trial.Entry.Token == finding.of.Token || !isOwn && trial.Seq < finding.seq {
				findings[i].Check, findings[i].Fault = trial.Entry.Check, trial.Entry.Fault
				findings[i].Message = trial.Entry.Says + ", " + finding.Message
				break
			}
		}
	}
}
