// Package coexist checks that an operator comes to terms with the others who write to its children.
package coexist

import "github.com/handsoff-e2e/handsoff/framework"

// Checks returns them in the order of the reports.
func Checks() []framework.Check { return nil }
