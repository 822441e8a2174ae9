package runner

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/handsoff-e2e/handsoff/internal/judge/rules/size"
	"github.com/handsoff-e2e/handsoff/internal/ledger"
	"github.com/handsoff-e2e/handsoff/internal/ledger/history"
	"github.com/handsoff-e2e/handsoff/internal/run/fixture"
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

// series is a control that gets the same kind of input again and again.
type series struct {
	stage   *stage
	control *fixture.Object
	// unit is what a message calls the rounds.
	unit   string
	rounds int
	began  time.Duration
	// queued is the time that it has waited for other series.
	queued time.Duration
	// isProlonged says that a size was rising after the planned rounds, and isIgnored that no round has changed anything.
	isProlonged, isIgnored bool
}

// round gives the operator the next input, waits for the whole reaction, and reports whether another may follow.
type round func() (goesOn bool, err error)

func (s *stage) newSeries(control *fixture.Object, unit string) *series {
	return &series{stage: s, control: control, unit: unit, began: s.journal.Now()}
}

// run repeats a round until the sizes are level or known to grow. isEnough may end the planned rounds early.
func (e *series) run(next round, isEnough func() bool) error {
	if goesOn, err := e.repeatUpTo(e.stage.limits().Edits, next, isEnough); !goesOn {
		return err
	}
	if e.growth().Rising() {
		if ended, err := e.prolong(next); !ended {
			return err
		}
	}
	e.stage.factory.Mark(ledger.Measure, e.control)
	return nil
}

// prolong goes on while a size rises, and reports whether that led to a verdict.
func (e *series) prolong(next round) (ended bool, err error) {
	asked := e.stage.journal.Now()
	e.stage.wait.prolonged.Lock()
	defer e.stage.wait.prolonged.Unlock()
	e.queued, e.isProlonged = e.stage.journal.Now()-asked, true

	bound, hadTimeToTidy := e.rounds+furtherEdits, false
	for growth := e.growth(); growth.Rising(); growth = e.growth() {
		if e.rounds >= bound && growth.Grows() {
			// One more stretch follows the wait, for an operator that prunes only when it writes.
			if hadTimeToTidy || e.awaitTidying() {
				break
			}
			hadTimeToTidy = true
		}
		if e.isOverdue() {
			e.stage.lacks(fmt.Sprintf("sizes were still rising after %d %s, which took %s: too few to tell a leak from a history with a cap",
				e.rounds, e.unit, e.elapsed().Round(time.Second)))
			return false, nil
		}
		e.awaitOtherChecks()
		if goesOn, err := e.repeatUpTo(e.rounds+size.Stretch, next, func() bool { return false }); !goesOn {
			return false, err
		}
	}
	return true, nil
}

// repeatUpTo ends at a point of rest, and reports whether the series can go on from there.
func (e *series) repeatUpTo(planned int, next round, isEnough func() bool) (goesOn bool, err error) {
	s := e.stage
	for s.missing == "" {
		e.rounds++
		if goesOn, err := next(); err != nil || !goesOn || e.overflowed() {
			return false, err
		}
		isLast := e.rounds >= planned || isEnough()
		if isLast || (planned-e.rounds)%size.Stretch == 0 {
			e.rest()
		}
		if isLast {
			break
		}
	}
	return s.missing == "", nil
}

// overflowed ends a series in which an operator has hit a limit of the API server, after which nothing can grow.
func (e *series) overflowed() bool {
	s, refused := e.stage, e.refusedForSize()
	if refused == s.env.Profile.Operator.Name {
		s.factory.Mark(ledger.Measure, e.control)
	} else if refused != "" {
		e.notExercised("the control is so large that " + refused + "'s writes to it are refused")
	}
	return refused != ""
}

// refusedForSize names the operator or the neighbour whose write was too large, or returns "".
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

func (e *series) notExercised(reason string) {
	e.stage.journal.Remark(e.stage.id.Check, ledger.Warning, "not exercised: "+reason)
}

// rest leaves room for a stage that is later than usual, where one may come or a finding would rest on its absence.
func (e *series) rest() {
	period := e.stage.calmPeriod()
	if e.isProlonged || !e.isIgnored && !e.stage.hasDoneAll(e.control) {
		period = max(period, e.stage.lookout()/restsPerWindow)
	}
	e.stage.awaitCalm(period, e.control)
}

func (e *series) elapsed() time.Duration { return e.stage.journal.Now() - e.began - e.queued }

// isSlow reports whether the rounds have taken a timeout, and the profile asks for no number of them.
func (e *series) isSlow() bool {
	rules := e.stage.env.Profile.Policy
	asked := cmp.Or(rules.Watches[e.stage.id.Watch].Limits.Edits, rules.Limits.Edits)
	return asked == 0 && e.rounds >= leastEdits && e.elapsed() > e.stage.limits().Timeout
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
		return fmt.Sprintf("%s has not removed what %d %s piled up", h.Operator, e.rounds, e.unit)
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
