package judge

import (
	"cmp"
	"slices"

	"github.com/handsoff-e2e/handsoff/internal/base/lists"
	"github.com/handsoff-e2e/handsoff/internal/judge/rule"
	"github.com/handsoff-e2e/handsoff/internal/ledger"
	"github.com/handsoff-e2e/handsoff/internal/ledger/history"
	"github.com/handsoff-e2e/handsoff/internal/ledger/policy"
)

// findingsOf applies every rule. Each finding gets its signatures and its check here, and keeps them.
func findingsOf(run *rule.Run) (findings []rule.Finding) {
	for _, family := range families {
		for _, check := range append([]rule.Check{{Rule: family.Rule}}, family.Checks...) {
			if check.Rule == nil || check.NeedsRounds && !run.HasRounds() {
				continue
			}
			for _, finding := range check.Rule(run) {
				finding.Rule, finding.Check = cmp.Or(finding.Rule, family.Name), cmp.Or(finding.Check, check.ID)
				if c := finding.Copy(); !finding.RestsOnTiming || c == nil || !c.Refuted {
					findings = append(findings, run.Sign(finding))
				}
			}
		}
	}
	return byStanding(run, underTheirChecks(run, findings))
}

// underTheirChecks reports a finding under the check whose situation brought it about. One that shows without it too stays with that.
func underTheirChecks(run *rule.Run, findings []rule.Finding) []rule.Finding {
	ordinary := lists.Where(findings, func(f rule.Finding) bool { return f.Signatures()[0].Situation == "" })
	for i, finding := range findings {
		if finding.Signatures()[0].Situation == "" {
			continue
		}
		situation := situationOf(run, finding)
		isOwn := situation.Check == finding.Check
		if check := showsAnyway(ordinary, finding, isOwn); check != "" {
			findings[i].Check = check
		} else if situation.Check != "" && !isOwn && !run.Waived(finding.Check) {
			findings[i].Check, findings[i].Fault, findings[i].Message = situation.Check, situation.Fault, situation.Says+", "+finding.Message
			findings[i].Inputs = situation.Inputs
		}
	}
	return findings
}

// showsAnyway names a check that has found such a write with no situation. With inFull, it takes one for every field.
func showsAnyway(ordinary []rule.Finding, finding rule.Finding, inFull bool) (check string) {
	for _, s := range finding.Signatures() {
		isAlike := func(known policy.Signature) bool {
			return placeOfAct(known) == placeOfAct(s) && (s.Warning || !known.Warning) && (!inFull || known.IsSameWrite(s))
		}
		if i := slices.IndexFunc(ordinary, func(f rule.Finding) bool { return slices.ContainsFunc(f.Signatures(), isAlike) }); i >= 0 {
			check = cmp.Or(check, ordinary[i].Check)
		} else if inFull {
			return ""
		}
	}
	return check
}

// situationOf returns the injected fault that a finding came under, or else the situation of its scenario in the same form.
func situationOf(run *rule.Run, finding rule.Finding) ledger.Trial {
	c := finding.Copy()
	if finding.Fault != "" {
		return ledger.Trial{Check: finding.Check}
	}
	// A control that was made among the faults has its own, or none. Any other copy has the latest.
	if hasItsOwn := c != nil && c.Role != ledger.Decoy && ledger.FamilyOf(c.Check) == "deep"; hasItsOwn {
		if trial, found := run.TrialOf(c, finding.Seq()); found && (!finding.Warning || c.Role == ledger.VariedControl) {
			return trial
		}
	} else if !finding.Warning {
		for _, trial := range slices.Backward(run.Faults) {
			if trial.Seq < finding.Seq() {
				return trial.Entry
			}
		}
	}
	if c != nil {
		if check, _ := run.BuiltIn(c.Check); check.Situation != "" {
			return ledger.Trial{Check: check.ID, Says: check.Situation}
		}
	}
	return ledger.Trial{}
}

// withoutWhatFollows leaves out what other rules make of writes that fail scope, such as a loop on a decoy: the fix is the same.
// A size or a leak is a fault of its own. What is left out is returned, since it shows once those writes are known or waived.
func withoutWhatFollows(run *rule.Run, findings []rule.Finding) (kept []rule.Finding, unjudged []policy.Signature) {
	outOfScope := map[*history.Write]bool{}
	for _, finding := range findings {
		if finding.Rule == "scope" && !finding.Warning && !run.Waived(finding.Check) {
			for _, w := range finding.AllWrites() {
				outOfScope[w] = true
			}
		}
	}
	for _, finding := range findings {
		writes := finding.AllWrites()
		follows := len(writes) > 0 && lists.All(writes, func(w *history.Write) bool { return outOfScope[w] })
		if !follows || slices.Contains([]string{"scope", "size", "secret"}, finding.Rule) {
			kept = append(kept, finding)
			continue
		}
		for _, s := range finding.Signatures() {
			unjudged = appendLargest(unjudged, s)
		}
	}
	return kept, unjudged
}
