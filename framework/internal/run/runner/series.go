package runner

import (
	"fmt"
	"slices"
	"time"

	"github.com/handsoff-e2e/handsoff/framework/internal/judge/evidence"
	"github.com/handsoff-e2e/handsoff/framework/internal/judge/rules/size"
	"github.com/handsoff-e2e/handsoff/framework/internal/ledger"
	"github.com/handsoff-e2e/handsoff/framework/internal/ledger/history"
	"github.com/handsoff-e2e/handsoff/framework/internal/run/fixture"
)

// confirmingEdits is the least length of a series in which something rose. Over that many,
// a single byte an edit shows, and a counter's extra digit has stopped mattering.
const confirmingEdits = 60

// maxRefusedEdits is how many edits in a row may draw nothing but refused writes.
const maxRefusedEdits = 3

// series is a control that is being edited again and again.
type series struct {
	stage   *stage
	control *fixture.Object
	// writes is how many the last whole reaction had.
	writes int
	// refusedEdits counts the edits in a row that drew only refused writes.
	refusedEdits int
}

// editRepeatedly makes each edit after the reaction to the one before.
func (s *stage) editRepeatedly(control *fixture.Object) error {
	edited, planned := series{stage: s, control: control}, s.limits().Edits
	growth := func() size.Growth {
		return history.Review(s.journal, func(h *history.History) size.Growth {
			return size.Measure(h, h.Copy(control.Token), h.Last.Seq+1)
		})
	}
	for edits := 1; edits <= planned && s.missing == ""; edits++ {
		if answered, err := edited.edit(edits); err != nil || !answered {
			return err
		}
		if refused := edited.refusedForSize(); refused == s.env.Profile.Operator.Name {
			s.factory.Mark(ledger.Measure, control)
			return nil
		} else if refused != "" {
			s.journal.Remark(s.id.Check, ledger.Warning, "not exercised: the control is so large that "+refused+"'s writes to it are refused")
			return nil
		}
		if refusal := edited.keepsBeingRefused(); refusal != "" {
			s.journal.Remark(s.id.Check, ledger.Missing, refusal)
			s.missing = refusal
			return nil
		}
		if edits == s.limits().Edits {
			s.awaitCalm(s.calmPeriod(), control)
			if growth().Suspect() {
				planned = max(2*edits, confirmingEdits)
			}
		}
	}

	s.awaitCalm(s.calmPeriod(), control)
	if growth().Grows() {
		// It may tidy up on a timer.
		s.awaitCalm(s.limits().Window, control)
	}
	if s.missing == "" {
		s.factory.Mark(ledger.Measure, control)
	}
	return nil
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

func (e *series) edit(number int) (answered bool, err error) {
	s := e.stage
	sent := s.journal.Now()
	began, err := s.factory.Edit(s.ctx, ledger.SeriesEdit, e.control)
	if err != nil {
		return false, err
	}
	var responses []*history.Write
	look := func(h *history.History) { responses = evidence.Responses(h, h.Copy(e.control.Token), began) }
	reacted := func(h *history.History, _ time.Duration) string {
		look(h)
		if len(responses) == 0 {
			return fmt.Sprintf("%s did not react to edit %d of %s", h.Operator, number, s.watch.Editor.Path)
		}
		return ""
	}

	patience := s.timeout()
	// An operator may rightly ignore a field that the harness chose, and that must not cost a
	// timeout. It has had its chance once it has handled a later control, and a window has passed.
	if !s.watch.Editor.Named && number == 1 && s.wait.within(firstNudge, reacted) != "" {
		if err := s.catchUp(); err != nil {
			return false, err
		}
		s.barrierControl, patience = nil, min(patience, s.limits().Window)
	}
	switch missing := s.wait.within(patience, reacted); {
	case missing == "":
		s.wait.pace.observe(responses[len(responses)-1].At - sent)
	case s.watch.Editor.Named:
		// The operator may be well, so the other checks keep their patience.
		s.missing = missing
		s.journal.Remark(s.id.Check, ledger.Missing, missing)
		return false, nil
	default:
		s.journal.Remark(s.id.Check, ledger.Warning, "not exercised: "+missing+"; name a field that it acts on with `change`")
		return false, nil
	}

	// A reaction with as many writes as the last is taken to be whole, which spares most of the waiting.
	fullCalm := s.calmPeriod()
	s.await(func(h *history.History, now time.Duration) string {
		look(h)
		if e.writes > 0 && len(responses) >= e.writes {
			return s.wait.calm(editGap, e.control)(h, now)
		}
		missing := s.wait.calm(fullCalm, e.control)(h, now)
		if missing == "" {
			e.writes = len(responses)
		}
		return missing
	})
	return true, nil
}
