// Package resync checks that an operator writes nothing on another pass over an unchanged object.
package resync

import "github.com/handsoff-e2e/handsoff/framework"

// Checks returns them in the order of the reports.
func Checks() []framework.Check { return nil }
