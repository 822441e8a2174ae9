package runner

import (
	"fmt"
	"math"
	"time"

	"github.com/handsoff-e2e/handsoff/framework/internal/judge/evidence"
	"github.com/handsoff-e2e/handsoff/framework/internal/ledger"
	"github.com/handsoff-e2e/handsoff/framework/internal/ledger/history"
	"github.com/handsoff-e2e/handsoff/framework/internal/run/fixture"
)

// usualWork is what the rehearsal drew from the operator. Later waits are for as much.
type usualWork struct{ creation, edit evidence.Work }

// rehearsal takes one control from its creation to rest, and through one edit to rest, while nothing else goes on.
type rehearsal struct {
	*stage
	control *fixture.Object
	// strict says that the watch needs the working state.
	strict bool
	// took is how long the control needed to get there.
	took time.Duration
}

// maxIgnoredFields bounds the search for a field that the operator acts on.
const maxIgnoredFields = 4

func (s *stage) rehearse() (err error) {
	if s.watch.Spec.Passive {
		return nil
	}
	r := rehearsal{stage: s, strict: s.needsWorkingState()}
	if r.control, err = s.addControl(fixture.Order{}); err != nil {
		return err
	}
	began := s.journal.Now()
	if _, err := s.awaitReaction(r.control); err != nil {
		return err
	}
	s.awaitWorking(r.control)
	r.took = s.journal.Now() - began
	creation := r.awaitRest(0)
	s.awaitWorking(r.control)
	if s.missing != "" {
		return nil
	}
	edit, err := r.findEdit()
	if err != nil || s.missing != "" {
		return err
	}
	s.usual.creation, s.usual.edit = creation, edit
	if r.strict {
		r.note("a control reached its working state after %.1f s, and again after an edit of %s", r.took.Seconds(), s.watch.Editor.Path)
	}
	return nil
}

func (r *rehearsal) note(format string, args ...any) {
	r.journal.Remark("", ledger.Note, r.watch.Spec.Kind.Kind+": "+fmt.Sprintf(format, args...))
}

// findEdit settles on the first field whose edit the operator acts on, and which keeps the control in its working state.
func (r *rehearsal) findEdit() (evidence.Work, error) {
	if !r.strict || r.watch.Editor.Named {
		work, err := r.edit()
		r.awaitWorking(r.control)
		return work, err
	}
	var ignored []fixture.Editor
	for editor, err := range r.watch.Editors(r.ctx) {
		if err != nil {
			return evidence.Work{}, err
		}
		r.watch.Editor = editor
		work, err := r.edit()
		if err != nil {
			return work, err
		}
		switch broken := r.wait.within(r.patience(), isWorking(r.control)); {
		case broken != "":
			r.note("%s is not edited, since after that %s", editor.Path, broken)
		case work.Writes > 0:
			return work, nil
		default:
			ignored = append(ignored, editor)
		}
		if err := r.undo(); err != nil || r.missing != "" {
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

// patience is how long an edit may keep the control from its working state. It is seldom more work than the creation.
func (r *rehearsal) patience() time.Duration {
	if r.watch.Editor.Named {
		return r.timeout()
	}
	return min(r.timeout(), r.limits().Window+pauseFactor*r.took)
}

func (r *rehearsal) edit() (evidence.Work, error) {
	if _, err := r.factory.Edit(r.ctx, ledger.Edit, r.control); err != nil {
		return evidence.Work{}, err
	}
	r.awaitDelivery(r.control)
	latest := history.Read(r.journal, func(h *history.History) int { return len(evidence.Inputs(h.Copy(r.control.Token))) - 1 })
	r.awaitRest(latest)
	r.wait.within(r.patience(), isWorking(r.control))
	return r.awaitRest(latest), nil
}

func (r *rehearsal) undo() error {
	if err := r.factory.UndoEdits(r.ctx, r.control); err != nil {
		return err
	}
	r.awaitDelivery(r.control)
	r.awaitWorking(r.control)
	r.awaitCalm(r.calmPeriod(), r.control)
	return nil
}

// awaitRest returns the work for one of the control's inputs, once no more has come for a while.
// An operator that never rests is for the checks to find, so the wait is bounded and raises no doubt.
func (r *rehearsal) awaitRest(input int) (work evidence.Work) {
	window := r.limits().Window
	r.wait.within(2*window, func(h *history.History, now time.Duration) string {
		c := h.Copy(r.control.Token)
		inputs, until := evidence.Inputs(c), math.MaxInt
		if input+1 < len(inputs) {
			until = inputs[input+1].Entry.Began
		}
		work = evidence.WorkFor(h, c, inputs[input], until, nil)
		if r.missing == "" && now-work.Last < r.restPeriod(work) {
			return fmt.Sprintf("%s is still at work on %s", h.Operator, c.Object.Path())
		}
		return ""
	})
	return work
}

// restPeriod is how long the rehearsal looks out for a later stage. Without the working state, only several writes suggest one.
func (r *rehearsal) restPeriod(work evidence.Work) time.Duration {
	switch window := r.limits().Window; {
	case r.strict:
		return window / 2
	case work.Writes > 1:
		return max(r.calmPeriod(), window/5)
	}
	return r.calmPeriod()
}
