package runner

import (
	"fmt"
	"time"

	"github.com/handsoff-e2e/handsoff/internal/ledger"
	"github.com/handsoff-e2e/handsoff/internal/ledger/history"
)

// enforceLimit takes how long the run may go on before its cleanup, and returns when the run has ended.
func (r *run) enforceLimit(limit time.Duration) {
	select {
	case <-time.After(limit):
		r.abort(inconclusiveError(fmt.Sprintf(
			"the run reached its limit of %s, which `limits.run` or --run-limit raises; %s", limit, r.whereItStands())))
	case <-r.ctx.Done():
	}
}

func (r *run) whereItStands() string {
	phase := history.Read(r.journal, func(h *history.History) ledger.Phase { return h.Phases[len(h.Phases)-1].Entry })
	return fmt.Sprintf("it was in the %s phase (%s), waiting for %s", phase.Name, phase.Detail, *r.progress.awaited.Load())
}
