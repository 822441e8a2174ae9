package runner

import (
	"fmt"
	"slices"
	"time"

	"github.com/handsoff-e2e/handsoff/internal/judge/evidence"
	"github.com/handsoff-e2e/handsoff/internal/ledger"
	"github.com/handsoff-e2e/handsoff/internal/ledger/history"
	"github.com/handsoff-e2e/handsoff/internal/run/fixture"
)

// maxRefusedEdits is how many edits in a row may draw nothing but refused writes.
const maxRefusedEdits = 3

// editSeries is a series whose rounds edit the control's `change` field.
type editSeries struct {
	*series
	// refusedEdits counts the edits in a row that drew only refused writes.
	refusedEdits int
}

// editRepeatedly makes each edit after the reaction to the one before, until the sizes are level or known to grow.
func (s *stage) editRepeatedly(control *fixture.Object) error {
	e := &editSeries{series: s.newSeries(control, "edits")}
	// What is left of a creation in stages would pass for a reaction to the first edit.
	if history.Read(s.journal, func(h *history.History) bool { return len(evidence.Responses(h, h.Copy(control.Token), 0)) > 1 }) {
		e.rest()
	}
	return e.run(e.edit, e.isSlow)
}

// edit makes the next one, and waits for the whole reaction.
func (e *editSeries) edit() (goesOn bool, err error) {
	s := e.stage
	sent := s.journal.Now()
	began, err := s.factory.Edit(s.ctx, ledger.SeriesEdit, e.control)
	if err != nil {
		return false, err
	}
	var responses []*history.Write
	reacted := func(h *history.History, _ time.Duration) string {
		responses = evidence.Responses(h, h.Copy(e.control.Token), began)
		if len(responses) == 0 {
			return fmt.Sprintf("%s did not react to edit %d of %s", h.Operator, e.rounds, s.watch.Editor.Path)
		}
		return ""
	}

	patience, usualWait := s.timeout(), firstNudge
	if e.rounds > 1 {
		usualWait = s.longestInQueue()
	}
	// An operator may rightly ignore a field that the harness chose, or a control that has run to its end, and that must
	// not cost a timeout. It has had its chance once it has handled a later control, and a window has passed.
	if !s.watch.Editor.Named && s.wait.within(min(patience, usualWait), reacted) != "" {
		if err := s.catchUp(); err != nil {
			return false, err
		}
		s.follower, patience = nil, min(patience, s.limits().Window)
	}
	switch missing := s.wait.within(patience, reacted); {
	case missing == "":
		s.wait.pace.observe(responses[len(responses)-1].At - sent)
	case s.watch.Editor.Named:
		e.stage.lacks(missing)
		return false, nil
	default:
		e.notExercised(missing + "; name a field that it acts on with `change`")
		return false, nil
	}

	s.awaitDone(e.control)
	if refusal := e.keepsBeingRefused(); refusal != "" && e.refusedForSize() == "" {
		e.stage.lacks(refusal)
		return false, nil
	}
	return true, nil
}

// keepsBeingRefused says why more edits would only be more waiting, or returns "". One refusal may be a conflict.
// evidence.Working does not cover this: it passes over conflicts, and in v1 over any refusal once the creation got through.
func (e *editSeries) keepsBeingRefused() string {
	return history.Read(e.stage.journal, func(h *history.History) string {
		c := h.Copy(e.control.Token)
		responses := evidence.Responses(h, c, c.LastInputBefore(h.Last.Seq+1).Entry.Began)
		e.refusedEdits++
		if len(responses) == 0 || slices.ContainsFunc(responses, func(w *history.Write) bool { return w.Response.OK() }) {
			e.refusedEdits = 0
		}
		if e.refusedEdits < maxRefusedEdits {
			return ""
		}
		return fmt.Sprintf("all of %s's writes for %d edits in a row were refused, the last with: %s",
			h.Operator, e.refusedEdits, responses[0].Response.Message)
	})
}
