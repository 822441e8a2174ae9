package rounds

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"sigs.k8s.io/cli-utils/pkg/kstatus/status"

	"github.com/handsoff-e2e/handsoff/internal/judge/evidence"
	"github.com/handsoff-e2e/handsoff/internal/ledger"
	"github.com/handsoff-e2e/handsoff/internal/ledger/history"
	"github.com/handsoff-e2e/handsoff/internal/ledger/policy"
	"github.com/handsoff-e2e/handsoff/internal/ledger/repetition"
	"github.com/handsoff-e2e/handsoff/internal/run/clock"
)

// round is what the wait needs to know of one.
type round struct {
	acted []*Stage
	// window has it last limits.window, with no probe. probeAll gives every watch a probe, although no scenario asks for one.
	window, probeAll bool
	// skips says that the clock is moved past many timers in it.
	skips bool
}

// settle ends a round whose steps have been taken. After a crash, the new process has to get through it.
func (e *Engine) settle(r round) {
	e.probeAndRest(r)
	for exits := 1; e.outliveExit(exits); exits++ {
		e.probeAndRest(round{acted: r.acted, probeAll: true})
		if r.window {
			e.probeAndRest(r)
		}
	}
}

func (e *Engine) probeAndRest(r round) {
	if e.isOver() {
		return
	}
	hasInput := history.Read(e.env.Journal, func(h *history.History) bool { return h.OpenRound().HasInput() })
	due, waiting := e.due()
	switch {
	case hasInput || r.window || r.probeAll || slices.ContainsFunc(r.acted, func(s *Stage) bool { return s.next.probed }):
		probes := e.sendProbes(r)
		e.awaitRest(r, probes, nil)
		if again := e.replaceUnanswered(probes); len(again) > 0 {
			e.awaitRest(round{}, again, nil)
		}
	case len(due) == 0 && len(waiting) > 0:
		e.awaitRest(r, nil, waiting)
	}
}

// rest is the wait at the end of a round. All is at rest when no request is in flight, nothing has
// happened for a pause, the operator has been sent every event, and each control is in its working state.
type rest struct {
	*Engine
	round
	began    time.Duration
	limits   policy.Pace
	expected []expectation
	// waiting are the stages that sit the round out. With no other step to take, it lasts until one of them is ready.
	waiting []*Stage
	// leastPause is known from the steps alone.
	leastPause, pause time.Duration
	// awake is how long the operator has worked since it was last seen asleep.
	awake time.Duration
}

// awaitRest records the rest, and ends the scenarios whose evidence has not come when the wait runs out.
func (e *Engine) awaitRest(r round, probes []*probe, waiting []*Stage) {
	journal := e.env.Journal
	w := &rest{Engine: e, round: r, began: journal.Now(), limits: e.limits(), waiting: waiting}
	history.Read(journal, func(h *history.History) *rest { return w.begin(h, probes) })

	throttle := e.activity.throttle
	unmet := w.await()
	if e.disturbers.lastHeldReply() > w.began {
		// Its gaps were the recorder's doing.
		e.activity.throttle = throttle
	}
	if e.isOver() {
		return
	}
	entry := ledger.Rest{Pause: w.pause, Window: r.window, Awake: w.awake}
	if len(unmet) > 0 {
		entry.Missing = unmet[0].text
	}
	journal.Record(ledger.Entry{Rest: &entry})
	e.blame(unmet)
}

func (w *rest) await() (unmet []expectation) {
	w.wait(func(h *history.History, now time.Duration) (missing string, next time.Duration) {
		if missing, next = w.look(h, now); missing == "" || !w.hasRunOut(now) {
			return missing, next
		}
		if unmet = w.unmet(h); len(unmet) == 0 {
			unmet = []expectation{{text: fmt.Sprintf("%s has not come to rest; the run was waiting for %s", h.Operator, missing)}}
		}
		return "", 0
	})
	return unmet
}

// wait is the only place where time passes. look says what is missing, and when that can first change if it knows.
func (e *Engine) wait(look func(h *history.History, now time.Duration) (missing string, next time.Duration)) {
	journal := e.env.Journal
	for began := journal.Now(); !e.isOver(); {
		// The time is read first, so that the History holds all that happened up to it.
		now, seq := journal.Now(), journal.Seq()
		var next, silence time.Duration
		missing := history.Read(journal, func(h *history.History) (missing string) {
			missing, next = look(h, now)
			silence = now - max(began, lastAsked(h))
			return missing
		})
		if missing == "" {
			return
		}
		e.progress.Awaiting(missing)
		early := now + max(time.Millisecond, silence/lateShare)
		e.clock.Pass(clock.Span{Early: early, Until: cmp.Or(next, max(early, now+longPause)), IsCurrent: func() bool { return journal.Seq() == seq }})
	}
}

// lastAsked is the time of the operator's last request, its Leases aside.
func lastAsked(h *history.History) (at time.Duration) {
	for _, use := range h.Uses {
		if !use.IsLease() {
			at = max(at, use.Asked.At)
		}
	}
	return at
}

func (e *Engine) within(what string, limit time.Duration, ready Condition) (holds bool) {
	began := e.env.Journal.Now()
	e.wait(func(h *history.History, now time.Duration) (string, time.Duration) {
		if holds = ready(h); holds || now > began+limit {
			return "", 0
		}
		return what, 0
	})
	return holds
}

// limits are those of the watch with the longest.
func (e *Engine) limits() (longest policy.Pace) {
	for _, watch := range e.watches {
		limits := e.env.Profile.Policy.Pace(watch.Index)
		longest.Window, longest.Timeout = max(longest.Window, limits.Window), max(longest.Timeout, limits.Timeout)
	}
	return longest
}

func (w *rest) begin(h *history.History, probes []*probe) *rest {
	w.activity.beginRound(h, w.began)
	w.expected = w.expectations(h, probes)
	w.leastPause = minPause
	if h.TouchesOnlyDecoys(h.OpenRound()) {
		w.leastPause = shortPause
	}
	if h.OpenRound().HasInput() && !slices.ContainsFunc(w.expected, func(each expectation) bool { return each.isAnswer }) {
		// With no answer to wait for, the operator gets the time in which it could give one to each step.
		for _, watch := range w.watches {
			work := withMargin(watch.quickestReaction) * time.Duration(len(h.OpenRound().Steps))
			w.leastPause = max(w.leastPause, min(work, w.limits.Timeout))
		}
	}
	return w
}

func (w *rest) look(h *history.History, now time.Duration) (missing string, next time.Duration) {
	known := w.activity.read(h, now, w.pause)
	last := max(w.activity.last, w.disturbers.lastHeldReply())
	var isAsleep bool
	w.awake, isAsleep = w.clock.Awake(h.Operator)
	if w.pause = w.currentPause(h); known-last >= w.pause && w.isUnsure(h) {
		w.pause = max(w.pause, longPause)
	}
	if known-last < w.pause {
		return fmt.Sprintf("a pause of %s after %s%s", w.pause.Round(time.Millisecond), w.activity.what, forChecks(w.acted)), max(now+minPause/lateShare, last+w.pause)
	}
	for _, each := range w.expected {
		if each.until > 0 && now >= each.until {
			continue
		}
		if text := each.missing(h); text != "" {
			return "this to change: " + text + forChecks([]*Stage{each.stage}), each.until
		}
	}
	if end := w.windowEnd(h); now < end {
		return "the end of the window (quiet/idle, scope)", end
	}
	if streak := w.activity.tracker.MayLoop(now - w.pause); streak != nil && (w.window || w.skips || w.phase == observing) {
		target := streak.Last().Target
		return fmt.Sprintf("the writes to %s %s to stop, or to prove a loop (quiet/idle)", h.Kind(target.Ref), target.Path()), 0
	}
	if len(w.waiting) > 0 && !slices.ContainsFunc(w.waiting, func(s *Stage) bool { return s.isReady(h) }) {
		return w.waiting[0].next.what + forChecks(w.waiting[:1]), w.waiting[0].next.deadline
	}
	if !isAsleep && !w.staysAwake() {
		return h.Operator + " to go to sleep" + forChecks(w.acted), now + minPause/lateShare
	}
	return "", 0
}

// staysAwake lets an operator go that has worked for a window with no sleep. In a window it gets the time to prove that it spins.
func (w *rest) staysAwake() bool {
	w.spins = w.spins || w.window && w.awake >= repetition.SpinWindows*w.limits.Window
	return w.spins || len(w.activity.looping) > 0 || !w.window && w.awake >= w.limits.Window
}

func (w *rest) currentPause(h *history.History) time.Duration {
	learnt, open := w.activity.learnt(h), h.OpenRound()
	createsControl := func(step history.Stamped[ledger.Step]) bool {
		object := h.Object(step.Entry.Object)
		return step.Entry.Action == ledger.Create && object.Part == ledger.Self && object.Copy.Role != ledger.Decoy
	}
	pause := learnt.afterEdit
	if open.Starts || len(open.Steps) == 0 || slices.ContainsFunc(open.Steps, createsControl) {
		pause = learnt.longest()
	}
	return max(pause, w.leastPause, min(w.limits.Window, max(2*w.activity.usualGap(), throttledGaps*w.activity.throttle)))
}

// isUnsure reports whether more may be on its way: an event to the operator, or a workload's pods. Neither need ever come.
func (w *rest) isUnsure(h *history.History) bool {
	process := h.Process(h.Operator)
	for object := range w.activity.changed {
		if !object.Exists() {
			continue
		}
		latest := object.Latest()
		carries := func(view *history.View) bool { return latest.SelectedBy(view.Request) }
		if process.Receipt(object).ResourceVersion < latest.ResourceVersion && slices.ContainsFunc(evidence.OpenWatches(process, object.GroupResource()), carries) {
			return true
		}
		if w.env.RunsPods() && object.Creator == h.Operator && (object.CanRollOut() || object.Is("pods")) && w.isInProgress(object) {
			return true
		}
	}
	return false
}

func (w *rest) isInProgress(workload *history.Object) bool {
	stored := w.env.Factory.Observer.Stored(workload.Ref)
	if stored == nil {
		return false
	}
	result, err := status.Compute(stored)
	return err == nil && result.Status == status.InProgressStatus
}

// windowEnd is later for an operator that cannot yet have looked at every object, as it may do so in silence.
func (w *rest) windowEnd(h *history.History) time.Duration {
	if !w.window {
		return 0
	}
	var work time.Duration
	for _, watch := range w.live() {
		for _, object := range h.Resource(watch.Resource.GroupResource()).Objects {
			if object.Exists() {
				work += watch.quickestReaction
			}
		}
	}
	return max(w.began+w.limits.Window, h.Process(h.Operator).Started.At+min(work, w.limits.Timeout))
}

// hasRunOut gives an operator that is seen to be at work more than limits.timeout.
func (w *rest) hasRunOut(now time.Duration) bool {
	allowed := w.limits.Timeout + w.pause
	if w.window {
		allowed += w.limits.Window
	}
	if len(w.waiting) > 0 {
		allowed += w.waiting[0].next.deadline - w.began
	}
	return now > max(w.began, w.activity.last)+allowed || now > w.began+busyTimeouts*allowed
}

// forChecks ends a line of progress.
func forChecks(stages []*Stage) string {
	const named = 3
	var checks []string
	for _, s := range stages {
		if s != nil && !s.ended && !slices.Contains(checks, s.Check) {
			checks = append(checks, s.Check)
		}
	}
	if more := len(checks) - named; more > 0 {
		checks = append(checks[:named], fmt.Sprintf("and %d more", more))
	}
	return " (" + cmp.Or(strings.Join(checks, ", "), "every check") + ")"
}
