package environment

import (
	"context"
	"slices"
	"time"

	"github.com/handsoff-e2e/handsoff/internal/cluster/audit"
	"github.com/handsoff-e2e/handsoff/internal/ledger"
)

const (
	auditInterval = time.Second
	// bypassesKept is enough to show what happened.
	bypassesKept = 10
)

func (e *Environment) openAudit(ctx context.Context) error {
	var neighbours []string
	for _, o := range e.operators[1:] {
		neighbours = append(neighbours, o.users...)
	}
	e.audit = &audit.Reader{Logs: e.Access.AuditLogs, RecordedPrefix: e.auditPrefix(), Suspect: func(user string) bool {
		// Where there are no nodes, nothing else runs that the log's policy does not leave out.
		return slices.Contains(e.Users(), user) || !e.Access.HasNodes() && !slices.Contains(neighbours, user)
	}}
	// What is in the log by now is that of an earlier run.
	_, err := e.audit.Bypasses(ctx)
	return err
}

func (e *Environment) auditPrefix() string { return "handsoff-" + e.ID + "-" }

// FollowAudit finds a bypass early, so that no wait for evidence runs to its timeout in vain.
func (e *Environment) FollowAudit(ctx context.Context) {
	for ticker := time.Tick(auditInterval); ctx.Err() == nil; <-ticker {
		if e.Broken() {
			// An operator that has exited may yet be started again.
			continue
		}
		if err := e.ReadAudit(ctx); err != nil {
			e.Host.Fail(err)
		}
	}
}

// ReadAudit records the requests that have gone round a recorder since the last call.
func (e *Environment) ReadAudit(ctx context.Context) error {
	e.auditMu.Lock()
	defer e.auditMu.Unlock()
	bypasses, err := e.audit.Bypasses(ctx)
	for _, bypass := range bypasses[:min(len(bypasses), bypassesKept)] {
		e.Journal.Record(ledger.Entry{Bypass: &bypass})
	}
	return err
}
