package runner

import (
	"fmt"
	"time"

	"github.com/dustin/go-humanize/english"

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

// checksNamed keeps the message to a line or two.
const checksNamed = 4

func (r *run) whereItStands() string {
	phase := history.Read(r.journal, func(h *history.History) ledger.Phase { return h.Phases[len(h.Phases)-1].Entry })
	text := fmt.Sprintf("it was in the %s phase (%s)", phase.Name, phase.Detail)

	var unfinished []string
	for _, check := range r.config.Checks {
		if isUnderWay(r.journal, check.ID) {
			unfinished = append(unfinished, check.ID)
		}
	}
	if more := len(unfinished) - checksNamed; more > 0 {
		unfinished = append(unfinished[:checksNamed], english.Plural(more, "other", ""))
	}
	if len(unfinished) > 0 {
		text += ", waiting for " + english.WordSeries(unfinished, "and")
	}
	if line := r.progress.latest.Load(); line != nil {
		text += fmt.Sprintf(", and last said %q", *line)
	}
	return text
}
