// Package size checks that an operator's writes stay bounded.
package size

import "github.com/handsoff-e2e/handsoff/framework"

// Checks returns them in the order of the reports.
func Checks() []framework.Check {
	return []framework.Check{request, annotations, growth, largeInput, neighbours}
}
