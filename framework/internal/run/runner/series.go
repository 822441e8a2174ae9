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
	// What is left of a creation in stages would pass for a reaction to the first edit.
	if history.Read(s.journal, func(h *history.History) bool { return len(evidence.Responses(h, h.Copy(control.Token), 0)) > 1 }) {
		e.rest()
	}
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
			e.rest()
		}
		if isLast {
			break
		}
	}
	return s.missing == "", nil
}

func (e *series) rest() {
	e.stage.awaitCalm(max(e.stage.calmPeriod(), e.stage.lookout()/restsPerWindow), e.control)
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
