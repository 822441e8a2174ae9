// Package upgrade checks that an operator takes over from its earlier release without harm.
package upgrade

import "github.com/handsoff-e2e/handsoff/framework"

// Checks returns them in the order of the reports.
func Checks() []framework.Check { return nil }
