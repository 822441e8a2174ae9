package runner

import (
	"fmt"
	"math"
	"time"

	"github.com/handsoff-e2e/handsoff/internal/judge/evidence"
	"github.com/handsoff-e2e/handsoff/internal/ledger"
	"github.com/handsoff-e2e/handsoff/internal/ledger/history"
	"github.com/handsoff-e2e/handsoff/internal/run/fixture"
)

// usualWork is what the rehearsal drew from the operator. Later waits are for as much.
type usualWork struct {
	creation, edit evidence.Work
	// control is the rehearsal's, whose children show those that any control will get. It is nil for a passive watch.
	control *fixture.Object
}

// rehearsal takes one control from its creation to rest, and through one edit to rest, while nothing else goes on.
type rehearsal struct {
	*stage
	control *fixture.Object
	// creation is the work for the control, and took how long that needed.
	creation evidence.Work
	took     time.Duration
}

// maxIgnoredFields bounds the search for a field that the operator acts on.
const maxIgnoredFields = 4

func (s *stage) rehearse() error {
	if s.watch.Spec.Passive {
		return nil
	}
	r := rehearsal{stage: s}
	if err := r.bringUpControl(); err != nil || s.missing != "" {
		return err
	}
	edit, err := r.findEdit()
	if err != nil || s.missing != "" {
		return err
	}
	*s.usual = usualWork{creation: r.creation, edit: edit, control: r.control}
	return nil
}

func (r *rehearsal) bringUpControl() (err error) {
	if r.control, err = r.addControl(fixture.Order{}); err != nil {
		return err
	}
	reaction, err := r.awaitReaction(r.control)
	if err != nil || r.missing != "" {
		return err
	}
	r.wait.pace.observeAlone(reaction)
	r.creation, _ = r.awaitRest(0, r.timeout())
	r.requireWorking(r.control, 0)
	r.took = r.creation.Last - history.Read(r.journal, func(h *history.History) time.Duration { return h.Copy(r.control.Token).At })
	return nil
}

// findEdit settles on the first field whose edit the operator acts on, and which keeps the control in its working state.
func (r *rehearsal) findEdit() (evidence.Work, error) {
	if !r.isThorough() || r.watch.Editor.Named {
		work, broken, err := r.tryEditor(r.timeout())
		if broken != "" {
			r.giveUp(fmt.Sprintf("after an edit of %s, %s%s", r.watch.Editor.Path, broken, r.inItsOwnWords(r.control)))
		}
		return work, err
	}
	// An edit is seldom more work than the creation.
	patience := min(r.timeout(), r.limits().Window+pauseFactor*r.took)
	var ignored []fixture.Editor
	for editor, err := range r.watch.Editors(r.ctx) {
		if err != nil {
			return evidence.Work{}, err
		}
		r.watch.Editor = editor
		work, broken, err := r.tryEditor(patience)
		switch {
		case err != nil || isBroken(r.journal):
			return work, err
		case broken != "":
			r.watch.Note("%s is not edited, since after that %s", editor.Path, broken)
		case work.Writes > 0:
			return work, nil
		default:
			ignored = append(ignored, editor)
		}
		if err := r.undo(patience); err != nil || r.missing != "" {
			return work, err
		}
		if len(ignored) == maxIgnoredFields {
			break
		}
	}
	if len(ignored) == 0 {
		r.giveUp("every edit that was tried took the control out of its working state; name a field and its `values` under `change`")
		return evidence.Work{}, nil
	}
	r.watch.Editor = ignored[0]
	return evidence.Work{}, nil
}

// tryEditor returns the work for the first edit. It goes through all of the field's values, as an operator may refuse to scale down.
func (r *rehearsal) tryEditor(patience time.Duration) (first evidence.Work, broken string, err error) {
	first, broken, err = r.edit(patience)
	for n := 1; r.isThorough() && n < r.watch.Editor.Cycle() && broken == "" && err == nil; n++ {
		_, broken, err = r.edit(patience)
	}
	return first, broken, err
}

func (r *rehearsal) edit(patience time.Duration) (work evidence.Work, broken string, err error) {
	if _, err := r.factory.Edit(r.ctx, ledger.Edit, r.control); err != nil {
		return work, "", err
	}
	r.awaitDelivery(r.control)
	latest := history.Read(r.journal, func(h *history.History) int { return len(evidence.Inputs(h.Copy(r.control.Token))) - 1 })
	work, broken = r.awaitRest(latest, patience)
	return work, broken, nil
}

// undo replaces a control that does not recover, as when the operator has refused to scale it down.
func (r *rehearsal) undo(patience time.Duration) error {
	if err := r.factory.UndoEdits(r.ctx, r.control); err != nil {
		return err
	}
	r.awaitDelivery(r.control)
	if r.missing != "" || r.wait.within(patience, isWorking(r.control)) == "" {
		r.awaitCalm(r.calmPeriod(), r.control)
		return nil
	}
	// A fixed name is freed for the next control when that is made.
	if !r.control.Draft.Fixed() {
		if err := r.factory.Delete(r.ctx, r.control); err != nil {
			return err
		}
	}
	return r.bringUpControl()
}

// awaitRest returns the work for one of the control's inputs, once that is in its working state and no more has come
// for a while. broken says why it is not in that state. An operator that never rests is for the checks to find.
func (r *rehearsal) awaitRest(input int, patience time.Duration) (work evidence.Work, broken string) {
	began, window := r.journal.Now(), r.lookout()
	lastBroken := began
	r.wait.within(patience+2*window, func(h *history.History, now time.Duration) string {
		c := h.Copy(r.control.Token)
		inputs, until := evidence.Inputs(c), math.MaxInt
		if input+1 < len(inputs) {
			until = inputs[input+1].Entry.Began
		}
		work, broken = evidence.WorkFor(h, c, inputs[input], until, nil), evidence.Working(h, c)
		if broken != "" && now < began+patience {
			lastBroken = now
			return broken
		}
		inFlight := r.wait.calm(0, r.control)(h, now) != ""
		if broken == "" && now < lastBroken+2*window && (inFlight || now-max(work.Last, lastBroken) < r.restPeriod(work)) {
			return fmt.Sprintf("%s is still at work on %s", h.Operator, c.Object.Path())
		}
		return ""
	})
	return work, broken
}

// isThorough reports whether the watch needs the working state, or would if that could be reached.
func (s *stage) isThorough() bool {
	return s.needsWorkingState() || s.env.Profile.Policy.Watches[s.id.Watch].Unreachable != ""
}

// looksOutAfter reports whether the rehearsal waits for a later stage of the work. Without the working state, only several writes suggest one.
func (s *stage) looksOutAfter(work evidence.Work) bool { return s.isThorough() || work.Writes > 1 }

// restPeriod is how long no more must come.
func (r *rehearsal) restPeriod(work evidence.Work) time.Duration {
	switch window := r.lookout(); {
	case r.isThorough():
		return window / 2
	case r.looksOutAfter(work):
		return max(r.calmPeriod(), window/5)
	}
	return r.calmPeriod()
}
