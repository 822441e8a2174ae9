// Package suites lists the conformance checks. What each does is in the package scenarios.
package suites

import (
	"github.com/handsoff-e2e/handsoff/framework"
	"github.com/handsoff-e2e/handsoff/suites/scenarios"
)

// All returns every check, in the order of the reports.
func All() (checks []framework.Check) {
	for _, scenario := range scenarios.All() {
		checks = append(checks, framework.Check{ID: scenario.ID, Says: scenario.Says})
	}
	return checks
}
