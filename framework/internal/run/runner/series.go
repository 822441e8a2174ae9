package runner

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/handsoff-e2e/handsoff/framework/internal/judge/evidence"
	"github.com/handsoff-e2e/handsoff/framework/internal/judge/rules/size"
	"github.com/handsoff-e2e/handsoff/framework/internal/ledger"
	"github.com/handsoff-e2e/handsoff/framework/internal/ledger/history"
	"github.com/handsoff-e2e/handsoff/framework/internal/run/fixture"
)

const (
	// leastEdits is what a slow operator gets in place of the default of limits.edits.
	leastEdits = 6
	// furtherEdits is how long a series that is still rising goes on, so that a history with a cap of 100 levels off.
	furtherEdits = 100
	// maxRefusedEdits is how many edits in a row may draw nothing but refused writes.
	maxRefusedEdits = 3
	// restsPerWindow sets the calm at a point of rest, which leaves room for a stage that is later than usual.
	restsPerWindow = 4
	// What an edit leaves behind may stay for tidyingWindows windows: a minute and a bit, by default.
	// An operator that tidies up only when the edits stop gets quietWindows for that.
	tidyingWindows, quietWindows = 15, 3
	// seriesPerRun bounds the share of the run's default limit that one series may take.
	seriesPerRun = 4
)

// series is a control that is being edited again and again.
type series struct {
	stage   *stage
	control *fixture.Object
	began   time.Duration
	edits   int
	// refusedEdits counts the edits in a row that drew only refused writes.
	refusedEdits int
}

// editRepeatedly makes each edit after the reaction to the one before, until the sizes are level or known to grow.
func (s *stage) editRepeatedly(control *fixture.Object) error {
	e := &series{stage: s, control: control, began: s.journal.Now()}
	if goesOn, err := e.editUpTo(s.limits().Edits, e.isSlow); !goesOn {
		return err
	}
	bound, hadTimeToTidy := e.edits+furtherEdits, false
	for growth := e.growth(); growth.Rising(); growth = e.growth() {
		if e.edits >= bound && growth.Grows() {
			// One more stretch follows the wait, for an operator that prunes only when it writes.
			if hadTimeToTidy || e.awaitTidying() {
				break
			}
			hadTimeToTidy = true
		}
		if e.isOverdue() {
			e.giveUp(fmt.Sprintf("sizes were still rising after %d edits, which took %s: too few to tell a leak from a history with a cap",
				e.edits, e.elapsed().Round(time.Second)))
			return nil
		}
		e.awaitOtherChecks()
		if goesOn, err := e.editUpTo(e.edits+size.Stretch, func() bool { return false }); !goesOn {
			return err
		}
	}
	s.factory.Mark(ledger.Measure, control)
	return nil
}

// editUpTo ends at a point of rest, and reports whether the series can go on from there.
func (e *series) editUpTo(planned int, isEnough func() bool) (goesOn bool, err error) {
	s := e.stage
	for s.missing == "" {
		e.edits++
		if answered, err := e.edit(); err != nil || !answered || e.endsInRefusal() {
			return false, err
		}
		isLast := e.edits >= planned || isEnough()
		if isLast || (planned-e.edits)%size.Stretch == 0 {
			s.awaitCalm(max(s.calmPeriod(), s.limits().Window/restsPerWindow), e.control)
		}
		if isLast {
			break
		}
	}
	return s.missing == "", nil
}

func (e *series) elapsed() time.Duration { return e.stage.journal.Now() - e.began }

// isSlow reports whether the edits have taken a timeout, and the profile asks for no number of them.
func (e *series) isSlow() bool {
	rules := e.stage.env.Profile.Policy
	asked := cmp.Or(rules.Watches[e.stage.id.Watch].Limits.Edits, rules.Limits.Edits)
	return asked == 0 && e.edits >= leastEdits && e.elapsed() > e.stage.limits().Timeout
}

func (e *series) isOverdue() bool {
	return e.elapsed() > e.stage.env.Profile.Policy.DefaultRunLimit(false)/seriesPerRun
}

func (e *series) measure(h *history.History) size.Growth {
	return size.Measure(h, h.Copy(e.control.Token), h.Last.Seq+1)
}

func (e *series) growth() size.Growth { return history.Review(e.stage.journal, e.measure) }

// awaitTidying reports whether the operator has removed enough of what piled up.
func (e *series) awaitTidying() (tidied bool) {
	s, piled := e.stage, e.growth().Piled()
	if piled == 0 {
		return false
	}
	window, stopped := s.limits().Window, s.journal.Now()
	s.wait.within(tidyingWindows*window, func(h *history.History, now time.Duration) string {
		left := e.measure(h).Piled()
		// By then it would have begun with what the first edit left.
		neverBegan := left >= piled && now > max(e.began+tidyingWindows*window, stopped+quietWindows*window)
		if left == 0 || neverBegan {
			return ""
		}
		return fmt.Sprintf("%s has not removed what %d edits piled up", h.Operator, e.edits)
	})
	return !e.growth().Rising()
}

// awaitOtherChecks waits for a time in which nothing but the series adds to a shared object.
// A check that takes no step for a window may be waiting for this one.
func (e *series) awaitOtherChecks() {
	s := e.stage
	s.wait.within(s.timeout(), func(h *history.History, now time.Duration) string {
		acting := func(check ledger.Check) bool {
			said := h.RemarksOn(check.ID)
			return check.ID != s.id.Check && said.Has(ledger.Began) && !said.Has(ledger.Ended)
		}
		last := size.LastStepElsewhere(h, h.Copy(e.control.Token), h.Last.Seq+1)
		if now-last.At < s.limits().Window && slices.ContainsFunc(h.Checks, acting) {
			return stillOpen
		}
		return ""
	})
}

// giveUp makes the check inconclusive. The operator may be well, so the other checks keep their patience.
func (e *series) giveUp(missing string) {
	e.stage.missing = missing
	e.stage.journal.Remark(e.stage.id.Check, ledger.Missing, missing)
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
