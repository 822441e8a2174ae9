package runner

import (
	"fmt"
	"slices"
	"time"

	"github.com/handsoff-e2e/handsoff/framework/internal/judge/evidence"
	"github.com/handsoff-e2e/handsoff/framework/internal/judge/rules/loops"

	"github.com/handsoff-e2e/handsoff/framework/internal/judge"
	"github.com/handsoff-e2e/handsoff/framework/internal/judge/rule"
	"github.com/handsoff-e2e/handsoff/framework/internal/ledger"
	"github.com/handsoff-e2e/handsoff/framework/internal/ledger/history"
	"github.com/handsoff-e2e/handsoff/framework/internal/ledger/policy"
	"github.com/handsoff-e2e/handsoff/framework/internal/record/recorder"
	"github.com/handsoff-e2e/handsoff/framework/internal/run/fixture"
)

// idle is the first window. The specs have just shown the evidence that it starts from.
func (r *run) idle() error {
	if r.broken() {
		return nil
	}
	window := r.window()
	r.enter(ledger.PhaseIdle, fmt.Sprintf("watching for late writes for %s", window.Round(100*time.Millisecond)))
	// These edits come now because nothing follows them, so that all that the operator does is for them.
	actions := map[*fixture.Object]ledger.Action{}
	for _, it := range r.agenda.itemsFor(whenIdle, whenIdleSlowly) {
		switch control := r.subjectOf(it); {
		case control == nil:
		case it.occasion == whenIdleSlowly:
			actions[control] = ledger.SlowEdit
			defer r.disturbers.add(r.slowRounds(control.Token))()
		case actions[control] == "":
			actions[control] = ledger.Edit
		}
	}
	for control, action := range actions {
		if _, err := r.maker.Edit(r.ctx, action, control); err != nil {
			return err
		}
	}
	return r.watchFor(window, "after the idle window")
}

// maxSlowRounds is several times what it takes to show a loop.
const maxSlowRounds = 40

// slowRounds holds back one reply in each of the operator's rounds for a copy, for as long as those may be a loop.
func (r *run) slowRounds(token string) disturber {
	written, repeats := map[ledger.Ref]bool{}, 0
	return r.onWritesFor(token, func(request ledger.Request) (recorder.Fault, error) {
		hold := len(written) == 0
		if written[request.Object] {
			repeats++
			hold = repeats <= 2 || repeats <= maxSlowRounds && history.Read(r.journal, func(h *history.History) bool {
				writes := h.Copy(token).Writes
				known := r.pace.loops().Habits[evidence.HabitOfRequest(&request)]
				return !known && slices.ContainsFunc(writes[max(0, len(writes)-4):], movesTime)
			})
		}
		if written[request.Object] = true; !hold {
			return recorder.Fault{}, nil
		}
		return r.delay(loops.SlowRound), nil
	})
}

func movesTime(w *history.Write) bool {
	return slices.ContainsFunc(w.Changes(), func(change ledger.Change) bool { return change.Nature == ledger.Time })
}

// delay returns a slow reply, and keeps the operator's silence meanwhile from counting as calm.
func (r *run) delay(by time.Duration) recorder.Fault {
	r.pace.heldUntil.Store(int64(r.journal.Now() + by))
	return recorder.Fault{Delay: by}
}

// watchFor lets a window pass, and then shows that the operator did not sleep through it.
func (r *run) watchFor(window time.Duration, when string) error {
	if r.rest(window); r.pace.gaveUpOnRun.Load() {
		return nil
	}
	return r.proveAlive(when)
}

// rest lets a window pass, and goes on for as long as a late write may be part of a loop.
func (r *run) rest(window time.Duration) {
	least := r.journal.Now() + r.shortestWindow()
	r.within(window, func(_ *history.History, now time.Duration) string {
		if now < least {
			return stillOpen
		}
		// The rest is for the operator's backlog, which could only add to a finding. Each report looks for one.
		if r.publishSoon(); r.pace.failed.Load() {
			return ""
		}
		return stillOpen
	})
	if r.pace.restless.Load() {
		return
	}
	missing := r.awaitRest(window)
	r.pace.restless.Store(missing != "")
	for _, check := range judge.Needing(rule.Rest) {
		if _, asked := r.said(check, ledger.Began); asked && missing != "" && !r.broken() && r.ctx.Err() == nil {
			r.journal.Remark(check, ledger.Missing, missing)
		}
	}
}

// awaitRest waits until no late write can still turn out to be part of a loop.
func (r *run) awaitRest(window time.Duration) (missing string) {
	deadline := time.Now().Add(r.profile.Policy.Pace(policy.NoWatch).Timeout + 3*window)
	open := func(now time.Duration) bool {
		return now < r.pace.loops().Undecided || now < time.Duration(r.pace.heldUntil.Load())+r.pace.calm(window)+minCalm
	}
	for {
		missing = r.within(time.Until(deadline), func(h *history.History, now time.Duration) string {
			if !open(now) {
				return ""
			}
			r.pace.reviewSoon(r.journal)
			return h.Operator + " has not come to rest, and is not yet known to be in a loop"
		})
		// The last word is never that of an earlier review.
		began := r.journal.Now()
		r.pace.review(r.journal)
		if !open(began) && !r.broken() {
			return ""
		}
		if missing != "" {
			return missing
		}
	}
}

// window is limits.window, or longer for an operator that cannot yet have worked through what it was sent.
func (r *run) window() time.Duration {
	var timeout time.Duration
	for watch := range r.kits {
		timeout = max(timeout, r.profile.Policy.Pace(watch).Timeout)
	}
	backlog := history.Read(r.journal, func(h *history.History) time.Duration {
		process := h.Process(h.Operator)
		if len(process.Views) == 0 {
			return 0
		}
		return process.Views[0].At + r.pace.backlog(h) - r.journal.Now()
	})
	return max(r.shortestWindow(), min(backlog, timeout))
}

func (r *run) shortestWindow() (window time.Duration) {
	for watch := range r.kits {
		window = max(window, r.profile.Policy.Pace(watch).Window)
	}
	return window
}
