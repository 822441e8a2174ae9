// Package scope checks that an operator never writes to what its filters exclude.
package scope

import "github.com/handsoff-e2e/handsoff/framework"

// Checks returns them in the order of the reports.
func Checks() []framework.Check {
	return []framework.Check{preexisting, created, updated, deleted, children, unmatched, restart, bystanders}
}
