// Package failure checks that an operator copes with what goes missing or is refused.
package failure

import "github.com/handsoff-e2e/handsoff/framework"

// Checks returns them in the order of the reports.
func Checks() []framework.Check { return nil }
