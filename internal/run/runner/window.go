package runner

import (
	"time"

	"github.com/handsoff-e2e/handsoff/internal/judge"
	"github.com/handsoff-e2e/handsoff/internal/judge/rule"
	"github.com/handsoff-e2e/handsoff/internal/ledger"
	"github.com/handsoff-e2e/handsoff/internal/ledger/history"
)

// window is limits.window, or longer for an operator that cannot yet have worked through what it was sent.
func (w *waiter) window() time.Duration {
	backlog := history.Read(w.journal, func(h *history.History) time.Duration {
		process := h.Process(h.Operator)
		// Once the run has failed, more time would only add findings.
		if len(process.Views) == 0 || w.reviewer.hasFailed() {
			return 0
		}
		return process.Views[0].At + w.backlog(h, w.pace.alone()) - w.journal.Now()
	})
	window, timeout := w.longestLimits()
	return max(window, min(backlog, timeout))
}

// longestLimits are those of the most patient watch.
func (w *waiter) longestLimits() (window, timeout time.Duration) {
	for watch := range w.profile.Watches {
		limits := w.profile.Policy.Pace(watch)
		window, timeout = max(window, limits.Window), max(timeout, limits.Timeout)
	}
	return window, timeout
}

// rest lets a window pass, and goes on for as long as a late write may be part of a loop.
func (w *waiter) rest(window time.Duration) {
	w.letPass(window)
	w.awaitQueue()
	if w.restless.Load() {
		return
	}
	missing := w.awaitRest(window)
	w.restless.Store(missing != "")
	if missing == "" || isBroken(w.journal) || w.ctx.Err() != nil {
		return
	}
	for _, check := range judge.Needing(rule.Rest) {
		if _, asked := remarkOn(w.journal, check, ledger.Began); asked {
			w.journal.Remark(check, ledger.Missing, missing)
		}
	}
}

// letPass waits for the window. In a run that has failed it leaves out the time for the backlog, which could only add findings.
func (w *waiter) letPass(window time.Duration) {
	shortest, _ := w.longestLimits()
	began := w.journal.Now()
	hasFailed := func(_ *history.History, now time.Duration) string {
		if now < began+shortest {
			return stillOpen
		}
		// Each report looks for a finding.
		w.publishSoon()
		if w.reviewer.hasFailed() {
			return ""
		}
		return stillOpen
	}
	for w.within(began+window-w.journal.Now(), hasFailed) == "" {
		// The finding may have been retracted since the last review.
		if w.journal.Now() >= began+window || w.reviewer.report().Verdict == judge.Fail {
			return
		}
	}
}

// awaitQueue allows limits.timeout for an operator that is seen to be still working through its objects, as one that throttles itself is.
func (w *waiter) awaitQueue() {
	window, timeout := w.longestLimits()
	w.within(timeout, func(h *history.History, now time.Duration) string {
		if !w.reviewer.hasFailed() && now-h.Process(h.Operator).Advanced.At < min(window, maxLookout)/2 {
			return h.Operator + " is still working through its objects"
		}
		return ""
	})
}

// awaitRest waits until no late write can still turn out to be part of a loop, and each loop has ended or is beyond doubt.
func (w *waiter) awaitRest(window time.Duration) (missing string) {
	return w.awaitLoops(window, func(known judge.Repetition) time.Duration {
		return max(known.MayBegin, known.MayEnd, time.Duration(w.heldUntil.Load())+w.pace.calm(window)+minCalm)
	})
}

// letLoopsEnd comes before the operator is stopped, which would make a backlog look endless.
func (w *waiter) letLoopsEnd(window time.Duration) {
	if !w.restless.Load() {
		w.awaitLoops(window, func(known judge.Repetition) time.Duration { return known.MayEnd })
	}
}

// forgetLoops has a second showing wait for each loop anew.
func (w *waiter) forgetLoops() {
	w.restless.Store(false)
	w.reviewer.findLoops()
}

// awaitLoops waits until a time that each search for loops may put off.
func (w *waiter) awaitLoops(window time.Duration, until func(judge.Repetition) time.Duration) (missing string) {
	_, timeout := w.longestLimits()
	deadline := time.Now().Add(timeout + 3*window)
	for missing == "" {
		missing = w.within(time.Until(deadline), func(h *history.History, now time.Duration) string {
			if now >= until(w.reviewer.loops()) {
				return ""
			}
			w.reviewer.findLoopsSoon()
			return h.Operator + " has not come to rest, and is not yet known to be in a loop"
		})
		// The last word is never that of an earlier review.
		now := w.journal.Now()
		w.reviewer.findLoops()
		if now >= until(w.reviewer.loops()) && !isBroken(w.journal) {
			return ""
		}
	}
	return missing
}
