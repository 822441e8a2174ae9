// Package judge gives the verdict on a ledger. Its rules, under rules/, are pure functions of a
// History, so they need no cluster and give the same verdict every time.
package judge

import (
	"slices"

	"github.com/handsoff-e2e/handsoff/internal/judge/rules/input"
	"github.com/handsoff-e2e/handsoff/internal/judge/rules/repair"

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
)

// families holds every rule.
var families = []rule.Family{
	scope.Family, size.Family, quiet.Family, preserve.Family, residue.Family,
	secret.Family, restart.Family, events.Family, rbac.Family,
	collision.Family, coexist.Family, failure.Family, churn.Family, resync.Family, reads.Family, upgrade.Family,
	repair.Family, input.Family, deep.Family,
}

// BuiltInChecks lists the ids of handsoff's own checks. A rule can fail one although the suite does not declare it.
func BuiltInChecks() (ids []string) {
	for _, family := range families {
		for _, check := range family.Checks {
			ids = append(ids, check.ID)
		}
	}
	return ids
}

// undeclared lists the checks that have a finding, and that the suite lacks. The rules hold whatever was declared.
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
