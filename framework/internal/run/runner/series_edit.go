package runner

import (
	"fmt"
	"slices"
	"time"

	"github.com/handsoff-e2e/handsoff/framework/internal/judge/evidence"
	"github.com/handsoff-e2e/handsoff/framework/internal/ledger"
	"github.com/handsoff-e2e/handsoff/framework/internal/ledger/history"
)

// maxRefusedEdits is how many edits in a row may draw nothing but refused writes.
const maxRefusedEdits = 3

// edit makes the next one, and waits for the whole reaction.
func (e *series) edit() (answered bool, err error) {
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
			return fmt.Sprintf("%s did not react to edit %d of %s", h.Operator, e.edits, s.watch.Editor.Path)
		}
		return ""
	}

	patience := s.timeout()
	// An operator may rightly ignore a field that the harness chose, and that must not cost a
	// timeout. It has had its chance once it has handled a later control, and a window has passed.
	if !s.watch.Editor.Named && e.edits == 1 && s.wait.within(firstNudge, reacted) != "" {
		if err := s.catchUp(); err != nil {
			return false, err
		}
		s.barrierControl, patience = nil, min(patience, s.limits().Window)
	}
	switch missing := s.wait.within(patience, reacted); {
	case missing == "":
		s.wait.pace.observe(responses[len(responses)-1].At - sent)
	case s.watch.Editor.Named:
		e.giveUp(missing)
		return false, nil
	default:
		s.journal.Remark(s.id.Check, ledger.Warning, "not exercised: "+missing+"; name a field that it acts on with `change`")
		return false, nil
	}

	s.awaitDone(e.control)
	return true, nil
}

// endsInRefusal records the end of a series in which the operator can write no more.
func (e *series) endsInRefusal() bool {
	s := e.stage
	switch refused, refusal := e.refusedForSize(), e.keepsBeingRefused(); {
	case refused == s.env.Profile.Operator.Name:
		s.factory.Mark(ledger.Measure, e.control)
	case refused != "":
		s.journal.Remark(s.id.Check, ledger.Warning, "not exercised: the control is so large that "+refused+"'s writes to it are refused")
	case refusal != "":
		e.giveUp(refusal)
	default:
		return false
	}
	return true
}

// refusedForSize names an operator or a neighbour that has hit a limit of the API server, after which nothing can grow.
func (e *series) refusedForSize() string {
	return history.Read(e.stage.journal, func(h *history.History) (writer string) {
		for _, w := range h.Copy(e.control.Token).Writes {
			if w.Response.TooLarge && writer != h.Operator {
				writer = w.Operator
			}
		}
		return writer
	})
}

// keepsBeingRefused says why more edits would only be more waiting, or returns "". One refusal may be a conflict.
func (e *series) keepsBeingRefused() string {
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
