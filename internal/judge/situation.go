package judge

import (
	"cmp"
	"slices"

	"github.com/handsoff-e2e/handsoff/internal/judge/rule"
	"github.com/handsoff-e2e/handsoff/internal/ledger"
	"github.com/handsoff-e2e/handsoff/internal/ledger/history"
	"github.com/handsoff-e2e/handsoff/internal/ledger/policy"
)

// chargeToSituations gives a check that brings a situation about what the general rules found only there.
// A fault that shows on ordinary controls too needs no situation, and stays with its own check.
func chargeToSituations(run *rule.Run, findings []rule.Finding) []rule.Finding {
	type charge struct {
		check   string
		warning bool
	}
	ordinary, explained := map[charge]bool{}, map[*history.Copy]bool{}
	for _, finding := range findings {
		switch c, situation := situationOf(run, finding); {
		case finding.Standing != "":
		case situation.ID == "":
			ordinary[charge{finding.Check, finding.Warning}] = true
		case situation.ID == finding.Check && !finding.Warning:
			explained[c] = true
		}
	}

	var charged []rule.Finding
	for _, finding := range findings {
		c, situation := situationOf(run, finding)
		isGeneral := situation.ID != "" && !AddedInV2(finding.Check)
		if isGeneral && !ordinary[charge{finding.Check, finding.Warning}] && !ordinary[charge{check: finding.Check}] {
			if explained[c] && finding.Standing == "" {
				continue
			}
			finding.RestsOnTiming = finding.RestsOnTiming || checkWithID(run, finding.Check).RestsOnTiming
			finding.Check, finding.Message = situation.ID, situation.Situation+", "+finding.Message
		} else if situation.ID == finding.Check && finding.Rule != ledger.FamilyOf(situation.ID) {
			finding.Check = cmp.Or(ordinaryCheckOf(findings, finding), finding.Check)
		}
		charged = append(charged, finding)
	}
	return charged
}

// ordinaryCheckOf is for a rule that charges whichever check made the copy. It names one that found the same with no situation.
func ordinaryCheckOf(findings []rule.Finding, finding rule.Finding) (check string) {
	unexplained := finding.Signatures()
	for _, other := range findings {
		if other.Rule != finding.Rule || other.Warning != finding.Warning || AddedInV2(other.Check) {
			continue
		}
		shown, before := other.Signatures(), len(unexplained)
		// Timing decides whether a write also meets a conflict, or comes too late to change anything.
		unexplained = slices.DeleteFunc(unexplained, func(s policy.Signature) bool {
			return slices.ContainsFunc(shown, func(known policy.Signature) bool {
				return known.Act == s.Act && (known.Field == s.Field || s.ChangesNothing())
			})
		})
		if len(unexplained) < before {
			check = cmp.Or(check, other.Check)
		}
		if len(unexplained) == 0 {
			return check
		}
	}
	return ""
}

// situationOf returns the copy that a finding is about, and its check if that has a situation.
func situationOf(run *rule.Run, finding rule.Finding) (*history.Copy, rule.Check) {
	c := copyOf(run, finding)
	if c == nil {
		return nil, rule.Check{}
	}
	if check, _ := run.BuiltIn(c.Check); check.Situation != "" {
		return c, check
	}
	return c, rule.Check{}
}
