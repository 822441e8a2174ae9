// Package preserve checks that an operator leaves in place what other writers have set.
package preserve

import "github.com/handsoff-e2e/handsoff/framework"

// Checks returns them in the order of the reports.
func Checks() []framework.Check {
	return []framework.Check{metadata, fields, race}
}
