package conductor

import (
	"time"

	"github.com/handsoff-e2e/handsoff/framework/internal/ledger"
)

const (
	auditInterval = 200 * time.Millisecond
	// bypassesKept is enough to show what happened.
	bypassesKept = 10
)

// followAudit finds a bypass early, so that no wait for evidence runs to its timeout in vain.
func (r *run) followAudit() {
	for ticker := time.Tick(auditInterval); r.ctx.Err() == nil && !r.broken(); <-ticker {
		if err := r.readAudit(); err != nil {
			r.abort(err)
		}
	}
}

func (r *run) readAudit() error {
	r.mu.Lock()
	defer r.mu.Unlock()
	bypasses, err := r.audit.Bypasses(r.ctx)
	for _, bypass := range bypasses[:min(len(bypasses), bypassesKept)] {
		r.journal.Record(ledger.Entry{Bypass: &bypass})
	}
	return err
}
