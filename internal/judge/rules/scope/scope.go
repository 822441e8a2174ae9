// Package scope judges which writes the operator had no business making.
package scope

import (
	"slices"

	"github.com/handsoff-e2e/handsoff/internal/judge/rule"
	"github.com/handsoff-e2e/handsoff/internal/ledger"
	"github.com/handsoff-e2e/handsoff/internal/ledger/history"
	"github.com/handsoff-e2e/handsoff/internal/ledger/policy"
)

// Family has one rule for the six checks with decoys. Each is charged with the writes to its own.
var Family = rule.Family{
	Name:     "scope",
	AnyCheck: rule.Check{Rule: writesForCopies},
	Checks: []rule.Check{
		{ID: "scope/preexisting"},
		{ID: "scope/created"},
		{ID: "scope/updated"},
		{ID: "scope/deleted"},
		{ID: "scope/children", NotExercised: noChildWatched},
		{ID: unmatchedID},
		{ID: "scope/restart"},
		{
			ID:         bystandersID,
			Rule:       rule.Only(bystandersID, violations),
			Pass:       func(_ *rule.Run, held rule.Evidence) string { return held.Unwritten("bystander") },
			Exceptions: func(p policy.Policy) []rule.Exception { return rule.ExceptionsUnder(rule.KeyAllow, p.Allow) },
		},
	},
}

const (
	unmatchedID  = "scope/unmatched"
	bystandersID = "scope/bystanders"
)

func writesForCopies(run *rule.Run) []rule.Finding {
	return slices.DeleteFunc(slices.Clone(violations(run)), func(finding rule.Finding) bool { return finding.Check == bystandersID })
}

func violations(run *rule.Run) []rule.Finding { return Sort(run).findings }

// Sorted divides the operator's writes. A fault is charged to one family, so the
// others leave out what this one has objected to, unless that check is waived.
type Sorted struct {
	// Allowed holds only writes whose result has been seen.
	Allowed, Forbidden []*history.Write

	findings []rule.Finding
}

// Sort applies the rule to every write and every session.
var Sort = rule.Once(func(run *rule.Run) (sorted Sorted) {
	s, found := scopeOf(run, run.Operator), run.NewCollector()
	for _, w := range run.OwnWrites(run.Writes) {
		if hasRuleOfItsOwn(w) {
			continue
		}
		finding, broken := s.judge(w)
		if broken {
			found.Add(w, finding)
		}
		if broken && !finding.Warning && !run.Waived(finding.Check) && !run.Accepts("scope", w, finding) {
			sorted.Forbidden = append(sorted.Forbidden, w)
		} else if run.Observed(w) {
			sorted.Allowed = append(sorted.Allowed, w)
		}
	}
	// What a session does cannot be seen, so the other families have nothing to judge.
	for _, session := range run.OwnWrites(run.Sessions) {
		if finding, broken := s.judge(session); broken {
			found.Add(session, finding)
			if !run.Waived(finding.Check) {
				sorted.Forbidden = append(sorted.Forbidden, session)
			}
		}
	}
	sorted.findings = append(found.Findings(), webhookFindings(run)...)
	return sorted
})

// hasRuleOfItsOwn is true of the writes that collision/name and failure/quota judge: the retries there never end.
func hasRuleOfItsOwn(w *history.Write) bool {
	c := w.SoleCopy()
	return w.Part == ledger.Foreign || c != nil && c.Role == ledger.StarvedControl
}

// Forbids reports whether a write fails the rule. It may be a neighbour's.
func Forbids(run *rule.Run, w *history.Write) bool {
	finding, broken := scopeOf(run, w.Operator).judge(w)
	return broken && !finding.Warning
}
