package runner

import (
	"slices"

	"github.com/handsoff-e2e/handsoff/internal/ledger"
	"github.com/handsoff-e2e/handsoff/internal/profile"
	"github.com/handsoff-e2e/handsoff/internal/run/rounds"
	"github.com/handsoff-e2e/handsoff/internal/run/session"
	"github.com/handsoff-e2e/handsoff/suites/scenarios"
)

// selectScenarios returns those of the checks that are to run, and records why any other does not.
func (r *run) selectScenarios() (selected []rounds.Scenario) {
	checks, builtIn := slices.Clone(r.config.Checks), scenarios.All()
	for _, scenario := range builtIn {
		// Its rule holds although the suite does not declare it.
		if !slices.ContainsFunc(checks, func(check session.Check) bool { return check.ID == scenario.ID }) {
			checks = append(checks, session.Check{ID: scenario.ID})
		}
	}
	for _, check := range checks {
		skip := slices.IndexFunc(r.profile.Skip, func(skip profile.Skip) bool { return profile.Selects(skip.Check, check.ID) })
		switch {
		case skip >= 0:
			r.journal.Remark(check.ID, ledger.Waived, "skipped by the profile: "+r.profile.Skip[skip].Reason)
		case !check.Selected:
			r.journal.Remark(check.ID, ledger.Skipped, ledger.NotSelected)
		case check.Own:
			selected = append(selected, rounds.Scenario{ID: check.ID, Run: r.runOwnCheck})
		default:
			selected = append(selected, builtIn[slices.IndexFunc(builtIn, func(each rounds.Scenario) bool { return each.ID == check.ID })])
		}
	}
	return selected
}
