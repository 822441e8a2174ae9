// Package residue checks that an operator lets go of what is no longer its business.
package residue

import "github.com/handsoff-e2e/handsoff/framework"

// Checks returns them in the order of the reports.
func Checks() []framework.Check {
	return []framework.Check{deleted, unmatched, marks}
}
