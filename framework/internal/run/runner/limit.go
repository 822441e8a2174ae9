package runner

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/dustin/go-humanize/english"

	"github.com/handsoff-e2e/handsoff/framework/internal/ledger"
	"github.com/handsoff-e2e/handsoff/framework/internal/ledger/history"
	"github.com/handsoff-e2e/handsoff/framework/internal/run/session"
)

// limit is how long the run may take before its cleanup.
func (r *run) limit() time.Duration {
	deep := slices.ContainsFunc(r.config.Checks, func(check session.Check) bool { return check.Selected && check.IsDeep() })
	return cmp.Or(r.config.RunLimit, r.profile.RunLimit, r.profile.Policy.DefaultRunLimit(deep))
}

// enforceLimit starts the clock, and returns when the run has ended.
func (r *run) enforceLimit() {
	select {
	case <-time.After(r.limit()):
		r.abort(inconclusiveError(fmt.Sprintf(
			"the run reached its limit of %s, which `limits.run` or --run-limit raises; %s", r.limit(), r.whereItStands())))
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
		_, began := r.said(check.ID, ledger.Began)
		if _, ended := r.said(check.ID, ledger.Ended); began && !ended {
			unfinished = append(unfinished, check.ID)
		}
	}
	if more := len(unfinished) - checksNamed; more > 0 {
		unfinished = append(unfinished[:checksNamed], english.Plural(more, "other", ""))
	}
	if len(unfinished) > 0 {
		text += ", waiting for " + english.WordSeries(unfinished, "and")
	}
	if line := r.latestProgress.Load(); line != nil {
		text += fmt.Sprintf(", and last said %q", *line)
	}
	return text
}
