package runner

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/handsoff-e2e/handsoff/internal/judge/evidence"
	"github.com/handsoff-e2e/handsoff/internal/judge/rules/residue"
	"github.com/handsoff-e2e/handsoff/internal/ledger"
	"github.com/handsoff-e2e/handsoff/internal/ledger/history"
	"github.com/handsoff-e2e/handsoff/internal/profile"
	"github.com/handsoff-e2e/handsoff/internal/record/recorder"
	"github.com/handsoff-e2e/handsoff/internal/run/fixture"
)

// stillOpen is what a wait says that is only for time to pass.
const stillOpen = "the window is still open"

// waiter waits on the operator, for as long as its pace calls for. It is safe for concurrent use.
type waiter struct {
	ctx         context.Context
	journal     *history.Journal
	profile     *profile.Profile
	reviewer    *reviewer
	progress    *progress
	publishSoon func()

	pace pace
	// gaveUp holds the watches on which a wait has timed out, and gaveUpOnRun says that it was outside any check.
	gaveUp      sync.Map
	gaveUpOnRun atomic.Bool
	// restless says that a wait for the operator to come to rest has timed out.
	restless atomic.Bool
	// heldUntil is when the last reply that the recorder holds back arrives, on the ledger's clock.
	heldUntil atomic.Int64
	// prolonged is held by the series that goes on past its plan. Two at once would each wait for the other to pause.
	prolonged sync.Mutex
}

// hopeless reports whether the run can show nothing more.
func (w *waiter) hopeless() bool { return isBroken(w.journal) || w.gaveUpOnRun.Load() }

// within waits for a condition for so long, and returns what is then missing. It does not wait for an operator that is gone.
func (w *waiter) within(patience time.Duration, condition history.Condition) string {
	ctx, cancel := context.WithTimeout(w.ctx, patience)
	defer cancel()
	var broken string
	began := w.journal.Now()
	missing := w.journal.Await(ctx, func(h *history.History, now time.Duration) string {
		broken = evidence.Broken(h)
		if broken != "" {
			return ""
		}
		missing := condition(h, now)
		if missing != "" && missing != stillOpen && now-began > longWait && w.progress.silentFor(now) > silence {
			w.progress.say("waiting  so far, " + missing)
		}
		return missing
	})
	return broken + missing
}

// calm holds once the operator has left the objects alone for the period, apart from its known loops.
func (w *waiter) calm(period time.Duration, objects ...*fixture.Object) history.Condition {
	return func(h *history.History, now time.Duration) string {
		var copies []*history.Copy
		for _, object := range objects {
			if object.Copy != nil {
				copies = append(copies, h.Copy(object.Token))
			}
		}
		missing := evidence.Calm(h, copies, w.reviewer.loops().Kinds, now, period)
		if missing != "" {
			w.reviewer.findLoopsSoon()
		}
		return missing
	}
}

// delay returns a slow reply, and keeps the operator's silence meanwhile from counting as calm.
func (w *waiter) delay(by time.Duration) recorder.Fault {
	w.heldUntil.Store(int64(w.journal.Now() + by))
	return recorder.Fault{Delay: by}
}

// backlog is how long the running process would need for all that it was sent, at so long an object.
// A reaction to a later object does not show that it is through with earlier ones.
func (w *waiter) backlog(h *history.History, perObject time.Duration) time.Duration {
	return perObject * time.Duration(evidence.Backlog(h))
}

// longestBacklog goes by reactions that may have included time in a queue. It is for a wait that ends
// with its evidence, so it also holds in a run that has failed, whose other checks deserve their verdicts.
func (w *waiter) longestBacklog(h *history.History) time.Duration {
	return w.backlog(h, w.pace.quantile(0.1))
}

// awaitCleanup allows limits.timeout for a control that was deleted while it matched, as the operator may be at work on it.
// One that had stopped matching gets as long as those take.
func (w *waiter) awaitCleanup(controls []*history.Copy) {
	waited := false
	w.within(forever, func(h *history.History, now time.Duration) string {
		held := residue.Held(h, slices.DeleteFunc(slices.Clone(controls), func(c *history.Copy) bool {
			deleted, wasDeleted := c.Step(ledger.Delete)
			_, unmatched := c.Step(ledger.Unmatch)
			return !wasDeleted || unmatched || now > deleted.At+h.Policy.Pace(c.Watch).Timeout
		}))
		waited = waited || held != ""
		return held
	})
	if waited {
		w.within(w.window(), func(h *history.History, _ time.Duration) string { return residue.Held(h, controls) })
	}
}

// awaitCatchUp allows limits.timeout for the controls that were changed while the operator was down to reach their working state.
func (w *waiter) awaitCatchUp(controls []*history.Copy) {
	_, timeout := w.longestLimits()
	w.within(timeout, func(h *history.History, _ time.Duration) string {
		for _, c := range controls {
			_, edited := c.Step(ledger.DownEdit)
			if !h.Policy.Watches[c.Watch].NeedsWorkingState || !edited && !evidence.CreatedWhileDown(h, c) {
				continue
			}
			if missing := evidence.Working(h, c); missing != "" {
				return missing
			}
		}
		return ""
	})
}
