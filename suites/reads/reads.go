// Package reads checks that an operator lists no more for what does not concern it.
package reads

import "github.com/handsoff-e2e/handsoff/framework"

// Checks returns them in the order of the reports.
func Checks() []framework.Check { return nil }
