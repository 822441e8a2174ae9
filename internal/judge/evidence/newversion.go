package evidence

import (
	"github.com/handsoff-e2e/handsoff/internal/ledger"
	"github.com/handsoff-e2e/handsoff/internal/ledger/history"
)

// CopiesVersion reports whether the operator stores a control's resourceVersion, as a replicator does.
// A new one is then a good reason to write, although the content is the same.
func CopiesVersion(c *history.Copy) bool {
	_, copied := c.Step(ledger.VersionCopied)
	return copied
}
