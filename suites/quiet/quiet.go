// Package quiet checks that an operator's writes come to an end.
package quiet

import "github.com/handsoff-e2e/handsoff/framework"

// Checks returns them in the order of the reports.
func Checks() []framework.Check {
	return []framework.Check{idle, perChange, slowRounds}
}
