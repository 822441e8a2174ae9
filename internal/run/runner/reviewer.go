package runner

import (
	"cmp"
	"sync/atomic"
	"time"

	"github.com/handsoff-e2e/handsoff/internal/base/redact"
	"github.com/handsoff-e2e/handsoff/internal/judge"
	"github.com/handsoff-e2e/handsoff/internal/ledger/history"
	"github.com/handsoff-e2e/handsoff/internal/report"
)

// reviewer applies the rules to the ledger so far, and remembers the latest results for the waits.
// It stores each result within its review, so that an older one never replaces it.
//
// A review reads the whole ledger, so a history.Condition may call only hasFailed, loops and findLoopsSoon.
type reviewer struct {
	journal *history.Journal
	secrets *redact.Secrets

	failed     atomic.Bool
	repetition atomic.Pointer[judge.Repetition]
	// searching is set while findLoopsSoon is at work.
	searching atomic.Bool
}

func (r *reviewer) report() report.Report {
	return history.Review(r.journal, func(h *history.History) report.Report {
		result := report.New(h)
		r.failed.Store(result.Verdict == judge.Fail)
		return result
	}).Masked(r.secrets)
}

func (r *reviewer) lastReport() report.Report {
	return history.Review(r.journal, report.Last).Masked(r.secrets)
}

// findingsOf words what a check is charged with, or returns "".
func (r *reviewer) findingsOf(check string) string {
	return r.secrets.Alias(history.Review(r.journal, func(h *history.History) string {
		findings := report.FindingsOf(h, check)
		if findings != "" {
			r.failed.Store(true)
		}
		return findings
	}))
}

// hasFailed reports whether a check has a finding. A later review may retract that.
func (r *reviewer) hasFailed() bool { return r.failed.Load() }

// loops is the result of the latest findLoops.
func (r *reviewer) loops() judge.Repetition { return *cmp.Or(r.repetition.Load(), &judge.Repetition{}) }

func (r *reviewer) findLoops() {
	history.Review(r.journal, func(h *history.History) *judge.Repetition { return r.repetition.Swap(new(judge.RepetitionIn(h))) })
}

func (r *reviewer) findLoopsSoon() {
	if r.searching.CompareAndSwap(false, true) {
		go func() {
			r.findLoops()
			time.Sleep(reviewInterval)
			r.searching.Store(false)
		}()
	}
}
