// Package secret checks that an operator keeps a Secret's data in Secrets.
package secret

import "github.com/handsoff-e2e/handsoff/framework"

// Checks returns them in the order of the reports.
func Checks() []framework.Check {
	return []framework.Check{writes, logs}
}
