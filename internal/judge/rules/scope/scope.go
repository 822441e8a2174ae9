// Package scope judges which writes the operator had no business making.
package scope

import (
	"fmt"
	"slices"

	"github.com/handsoff-e2e/handsoff/internal/judge/rule"
	"github.com/handsoff-e2e/handsoff/internal/judge/rules/loops"
	"github.com/handsoff-e2e/handsoff/internal/ledger"
	"github.com/handsoff-e2e/handsoff/internal/ledger/history"
	"github.com/handsoff-e2e/handsoff/internal/ledger/policy"
)

// Family has one rule for the six checks with decoys. Each answers for the writes to its own.
var Family = rule.Family{
	Name: "scope",
	Rule: violations,
	Checks: []rule.Check{
		{ID: "scope/preexisting"},
		{ID: "scope/created"},
		{ID: "scope/updated"},
		{ID: "scope/deleted"},
		{ID: "scope/children", NotExercised: noChildWatched},
		{ID: unmatchedID, Doubt: needsRounds},
		{ID: "scope/restart"},
		{
			ID:         bystandersID,
			Pass:       func(_ *rule.Run, held rule.Evidence) string { return held.Unwritten("bystander") },
			Exceptions: func(p policy.Policy) []rule.Exception { return rule.ExceptionsUnder(rule.KeyAllow, p.Allow) },
		},
	},
}

const (
	unmatchedID  = "scope/unmatched"
	bystandersID = "scope/bystanders"
)

// violations applies the rule to every write and every session. collision/name has the writes to what stands in a child's place.
func violations(run *rule.Run) []rule.Finding {
	s, found := scopeOf(run, run.Operator), run.NewCollector()
	for _, w := range run.OwnWrites(slices.Concat(run.Writes, run.Sessions)) {
		finding, broken := s.judge(w)
		if !broken {
			finding, broken = s.judgeAmongDecoys(w)
		}
		if broken && w.Part != ledger.Foreign {
			found.Add(w, finding)
		}
	}
	return append(found.Findings(), webhookFindings(run)...)
}

// judgeAmongDecoys takes the changes that lead back to no copy. In a round that touches only decoys, they can be for nothing else.
func (s scope) judgeAmongDecoys(w *history.Write) (rule.Finding, bool) {
	round := s.RoundOf(w.Seq)
	if len(w.Related) > 0 || w.Object.IsEvent() || w.Object.IsLease() || !w.AltersSubstantially() || !s.TouchesOnlyDecoys(round) {
		return rule.Finding{}, false
	}
	// A new namespace is a reason of its own, for what an operator puts into each.
	isNamespace := func(step history.Stamped[ledger.Step]) bool {
		return step.Entry.Object.Is("namespaces") && s.Object(step.Entry.Object).Copy == nil
	}
	needed := rule.AllowEntry(w)
	if slices.ContainsFunc(round.Steps, isNamespace) || loops.In(s.Run).IsLooping(w) || s.IsHeartbeat(w, nil) || rule.Permits(s.Policy.Allow, needed) {
		return rule.Finding{}, false
	}
	return rule.Finding{
		Check: s.Object(round.Steps[0].Entry.Object).Copy.Check, RestsOnTiming: true,
		Message: fmt.Sprintf("only objects outside the filter had changed, and %s %s %s", s.Operator, rule.Did(w), s.ObjectOf(w.Target.Ref)),
	}.Offering(rule.KeyAllow, needed), true
}

// needsRounds is a Doubt, and not the check's NeedsRounds, since only a part of the family's rule has that need.
func needsRounds(run *rule.Run) string {
	if !run.HasRounds() {
		return rule.NeedsNewRun
	}
	return ""
}

// Forbids reports whether a write fails the rule. It may be a neighbour's.
func Forbids(run *rule.Run, w *history.Write) bool {
	finding, broken := scopeOf(run, w.Operator).judge(w)
	return broken && !finding.Warning
}
