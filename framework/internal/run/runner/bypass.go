package runner

import (
	"slices"
	"time"

	"github.com/handsoff-e2e/handsoff/framework/internal/cluster/audit"
	"github.com/handsoff-e2e/handsoff/framework/internal/ledger"
)

const (
	auditInterval = time.Second
	// bypassesKept is enough to show what happened.
	bypassesKept = 10
)

// openAudit takes the users of the operator under test, and those of its neighbours.
func (r *run) openAudit(own, neighbours []string) error {
	r.audit = &audit.Reader{Logs: r.access.AuditLogs, RecordedPrefix: r.auditPrefix(), Suspect: func(user string) bool {
		// Where there are no nodes, nothing else runs that the log's policy does not leave out.
		return slices.Contains(own, user) || r.access.Images == nil && !slices.Contains(neighbours, user)
	}}
	// What is in the log by now is that of an earlier run.
	_, err := r.audit.Bypasses(r.ctx)
	return err
}

func (r *run) auditPrefix() string { return "handsoff-" + r.id + "-" }

// followAudit finds a bypass early, so that no wait for evidence runs to its timeout in vain.
func (r *run) followAudit() {
	for ticker := time.Tick(auditInterval); r.ctx.Err() == nil && !r.broken(); <-ticker {
		if err := r.readAudit(); err != nil {
			r.abort(err)
		}
	}
}

func (r *run) readAudit() error {
	r.auditing.Lock()
	defer r.auditing.Unlock()
	bypasses, err := r.audit.Bypasses(r.ctx)
	for _, bypass := range bypasses[:min(len(bypasses), bypassesKept)] {
		r.journal.Record(ledger.Entry{Bypass: &bypass})
	}
	return err
}
