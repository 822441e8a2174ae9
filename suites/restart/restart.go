// Package restart checks that an operator neither repeats nor misses work when it is restarted.
package restart

import "github.com/handsoff-e2e/handsoff/framework"

// Checks returns them in the order of the reports.
func Checks() []framework.Check {
	return []framework.Check{unchanged, catchUp}
}
