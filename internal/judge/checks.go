// Package judge gives the verdict on a ledger. Its rules, under rules/, are pure functions of a
// History, so they need no cluster and give the same verdict every time.
package judge

import (
	"cmp"
	"slices"

	"github.com/handsoff-e2e/handsoff/internal/judge/rule"
	"github.com/handsoff-e2e/handsoff/internal/judge/rules/churn"
	"github.com/handsoff-e2e/handsoff/internal/judge/rules/coexist"
	"github.com/handsoff-e2e/handsoff/internal/judge/rules/collision"
	"github.com/handsoff-e2e/handsoff/internal/judge/rules/deep"
	"github.com/handsoff-e2e/handsoff/internal/judge/rules/events"
	"github.com/handsoff-e2e/handsoff/internal/judge/rules/failure"
	"github.com/handsoff-e2e/handsoff/internal/judge/rules/preserve"
	"github.com/handsoff-e2e/handsoff/internal/judge/rules/quiet"
	"github.com/handsoff-e2e/handsoff/internal/judge/rules/rbac"
	"github.com/handsoff-e2e/handsoff/internal/judge/rules/reads"
	"github.com/handsoff-e2e/handsoff/internal/judge/rules/residue"
	"github.com/handsoff-e2e/handsoff/internal/judge/rules/restart"
	"github.com/handsoff-e2e/handsoff/internal/judge/rules/resync"
	"github.com/handsoff-e2e/handsoff/internal/judge/rules/scope"
	"github.com/handsoff-e2e/handsoff/internal/judge/rules/secret"
	"github.com/handsoff-e2e/handsoff/internal/judge/rules/size"
	"github.com/handsoff-e2e/handsoff/internal/judge/rules/upgrade"
	"github.com/handsoff-e2e/handsoff/internal/ledger"
	"github.com/handsoff-e2e/handsoff/internal/ledger/history"
)

// families holds every rule.
var families = []rule.Family{
	scope.Family, size.Family, quiet.Family, preserve.Family, residue.Family,
	secret.Family, restart.Family, events.Family, rbac.Family,
	collision.Family, coexist.Family, failure.Family, churn.Family, resync.Family, reads.Family, upgrade.Family,
	deep.Family,
}

// BuiltInChecks lists the ids of handsoff's own checks. A rule can charge one although the suite does not declare it.
func BuiltInChecks() []string { return idsOf(func(rule.Check) bool { return true }) }

// AddedInV2 reports whether an id names one of the checks that a v1 profile does not run unasked.
func AddedInV2(id string) bool {
	return familyNamed(ledger.FamilyOf(id)).AddedInV2 && slices.Contains(BuiltInChecks(), id)
}

// Needing lists the ids of the checks that have a need.
func Needing(need rule.Need) []string {
	return idsOf(func(check rule.Check) bool { return check.Needs == need })
}

func idsOf(chosen func(rule.Check) bool) (ids []string) {
	for _, family := range families {
		for _, check := range family.Checks {
			if chosen(check) {
				ids = append(ids, check.ID)
			}
		}
	}
	return ids
}

// familyNamed returns an empty Family for a user's own.
func familyNamed(name string) rule.Family {
	if i := slices.IndexFunc(families, func(family rule.Family) bool { return family.Name == name }); i >= 0 {
		return families[i]
	}
	return rule.Family{}
}

func checkWithID(run *rule.Run, id string) rule.Check {
	if check, builtIn := run.BuiltIn(id); builtIn {
		return check
	}
	return familyNamed(ledger.FamilyOf(id)).UserCheck
}

// Findings applies every rule to the writes that have been answered.
func Findings(h *history.History) []rule.Finding { return findingsOf(rule.NewRun(h, families)) }

func findingsOf(run *rule.Run) (findings []rule.Finding) {
	for _, family := range families {
		for _, check := range append([]rule.Check{family.AnyCheck}, family.Checks...) {
			if check.Rule == nil {
				continue
			}
			for _, finding := range check.Rule(run) {
				finding.Rule, finding.Check = cmp.Or(finding.Rule, family.Name), cmp.Or(finding.Check, check.ID)
				findings = append(findings, finding)
			}
		}
	}
	findings = chargeToSituations(run, byStanding(run, findings))
	softenUnconfirmed(run, findings)
	deep.BlameFaults(run, findings)
	return findings
}

// undeclared lists the checks that a finding is charged to, and that the suite lacks. The rules hold whatever was declared.
func undeclared(run *rule.Run, findings []rule.Finding) (checks []ledger.Check) {
	for _, finding := range findings {
		named := func(check ledger.Check) bool { return check.ID == finding.Check }
		if !finding.Warning && !slices.ContainsFunc(run.Checks, named) && !slices.ContainsFunc(checks, named) {
			const says = "one of handsoff's rules, which hold although the suite does not declare this check"
			checks = append(checks, ledger.Check{ID: finding.Check, Says: says})
		}
	}
	return checks
}
