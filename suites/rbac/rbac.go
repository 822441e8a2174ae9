// Package rbac checks that an operator's requests and its roles fit each other.
package rbac

import "github.com/handsoff-e2e/handsoff/framework"

// Checks returns them in the order of the reports.
func Checks() []framework.Check {
	return []framework.Check{refused, unused}
}
