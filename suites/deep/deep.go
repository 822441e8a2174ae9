// Package deep checks that an operator reaches the same end state when things go wrong. They run only with --deep.
package deep

import "github.com/handsoff-e2e/handsoff/framework"

// Checks returns them in the order of the reports.
func Checks() []framework.Check {
	return []framework.Check{kill, refusals, lostReply, slowReplies, expiredWatch}
}
