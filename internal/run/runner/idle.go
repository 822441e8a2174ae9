package runner

import (
	"fmt"
	"slices"
	"time"

	"github.com/handsoff-e2e/handsoff/internal/judge/evidence"
	"github.com/handsoff-e2e/handsoff/internal/judge/rules/loops"
	"github.com/handsoff-e2e/handsoff/internal/ledger"
	"github.com/handsoff-e2e/handsoff/internal/ledger/history"
	"github.com/handsoff-e2e/handsoff/internal/record/recorder"
	"github.com/handsoff-e2e/handsoff/internal/run/fixture"
)

// idle is the first window. The specs have just shown the evidence that it starts from.
func (r *run) idle() error {
	if isBroken(r.journal) {
		return nil
	}
	if err := r.stages.changeUnrelatedInTurn(); err != nil {
		return err
	}
	window := r.wait.window()
	r.enter(ledger.PhaseIdle, fmt.Sprintf("watching for late writes for %s", window.Round(100*time.Millisecond)))
	// These edits come now because nothing follows them, so that all that the operator does is for them.
	actions := map[*fixture.Object]ledger.Action{}
	for _, it := range r.stages.agenda.itemsFor(whenIdle, whenIdleSlowly) {
		switch control := r.stages.names.successorOf(it.control); {
		case control == nil:
		case it.occasion == whenIdleSlowly:
			actions[control] = ledger.SlowEdit
			remove := r.stages.disturbers.add(slowRounds(r.wait, control.Token))
			defer remove()
		case actions[control] == "":
			actions[control] = ledger.Edit
		}
	}
	for control, action := range actions {
		if _, err := r.env.Factory.Edit(r.ctx, action, control); err != nil {
			return err
		}
	}
	// A slow operator's work on them is no part of the window.
	for control := range actions {
		if s := r.stages.ofControl(control); s.needsWorkingState() && !r.wait.hopeless() {
			s.awaitWork(control)
		}
	}
	return r.stages.watchFor(window, "after the idle window")
}

// maxSlowRounds is several times what it takes to show a loop.
const maxSlowRounds = 40

// slowRounds holds back one reply in each of the operator's rounds for a copy, for as long as those may be a loop.
func slowRounds(wait *waiter, token string) disturber {
	mayBeNewLoop := func(request ledger.Request) bool {
		known := wait.reviewer.loops().Kinds[evidence.KindOfRequest(&request)]
		return !known && history.Read(wait.journal, func(h *history.History) bool {
			writes := h.Copy(token).Writes
			return slices.ContainsFunc(writes[max(0, len(writes)-4):], movesTime)
		})
	}
	written, repeats := map[ledger.Ref]bool{}, 0
	return onWritesFor(wait.journal, token, func(request ledger.Request) (recorder.Fault, error) {
		hold := len(written) == 0
		if written[request.Object] {
			repeats++
			hold = repeats <= 2 || repeats <= maxSlowRounds && mayBeNewLoop(request)
		}
		written[request.Object] = true
		if !hold {
			return recorder.Fault{}, nil
		}
		return wait.delay(loops.SlowRound), nil
	})
}

func movesTime(w *history.Write) bool {
	return slices.ContainsFunc(w.Changes(), func(change ledger.Change) bool { return change.Nature == ledger.Time })
}
