package cli

import (
	"github.com/handsoff-e2e/handsoff/internal/run/session"
	"github.com/handsoff-e2e/handsoff/suites/scenarios"
)

// allChecks has none selected.
func allChecks() (all []session.Check) {
	for _, scenario := range scenarios.All() {
		all = append(all, session.Check{ID: scenario.ID, Says: scenario.Says})
	}
	return all
}
