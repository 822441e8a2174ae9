// Package events checks that an operator posts Events for what happens, and not for each pass.
package events

import "github.com/handsoff-e2e/handsoff/framework"

// Checks returns them in the order of the reports.
func Checks() []framework.Check {
	return []framework.Check{idle, perChange}
}
