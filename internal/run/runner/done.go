package runner

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math"
	"strings"
	"time"

	"github.com/handsoff-e2e/handsoff/internal/judge/evidence"
	"github.com/handsoff-e2e/handsoff/internal/ledger"
	"github.com/handsoff-e2e/handsoff/internal/ledger/history"
	"github.com/handsoff-e2e/handsoff/internal/run/fixture"
)

// awaitDone waits until the operator is through with the last step on each of the objects:
// it has done its usual work for each control, that is in its working state, and all is calm.
func (s *stage) awaitDone(objects ...*fixture.Object) {
	period := s.calmPeriod()
	controls := s.dueToWork(objects)
	for _, control := range controls {
		if s.awaitWork(control) && len(objects) == 1 {
			period = editGap
		}
	}
	s.awaitCalm(period, objects...)
	// A late stage may have taken it out of that state again.
	for _, control := range controls {
		s.awaitWorking(control)
	}
}

// dueToWork picks the controls that the operator has no excuse for. It may reject a large input, or a Secret that was tampered with.
func (s *stage) dueToWork(objects []*fixture.Object) []*fixture.Object {
	if s.beforeRehearsal {
		return nil
	}
	return history.Read(s.journal, func(h *history.History) (controls []*fixture.Object) {
		for _, object := range objects {
			if object.Copy == nil || object.Role != ledger.Control || object.Excluded || object.Excused || object.Marked || object.Token == s.faulted {
				continue
			}
			c := h.Copy(object.Token)
			if _, deleted := c.Step(ledger.Delete); !deleted && c.Self.Copy == c {
				controls = append(controls, object)
			}
		}
		return controls
	})
}

func (s *stage) needsWorkingState() bool {
	return s.env.Profile.Policy.Watches[s.id.Watch].NeedsWorkingState
}

func isWorking(control *fixture.Object) history.Condition {
	return func(h *history.History, _ time.Duration) string { return evidence.Working(h, h.Copy(control.Token)) }
}

func (s *stage) awaitWorking(control *fixture.Object) {
	if s.missing == "" {
		s.requireWorking(control, s.timeout())
	}
}

func (s *stage) requireWorking(control *fixture.Object, patience time.Duration) {
	missing := s.wait.within(patience, isWorking(control))
	if missing != "" && !isBroken(s.journal) {
		missing += s.inItsOwnWords(control)
	}
	s.giveUp(missing)
}

// statusShown is how many bytes of a status a message holds.
const statusShown = 1500

const readyAdvice = "if that is its working state, add this line to its watch. If not, name the state that is, or give `{unreachable: REASON}`:"

// inItsOwnWords continues a message on a control that is not in its working state.
func (s *stage) inItsOwnWords(control *fixture.Object) string {
	var text strings.Builder
	if stored := s.factory.Observer.Stored(control.Ref); stored != nil && stored.Object["status"] != nil {
		status, _ := json.Marshal(stored.Object["status"]) // It came from JSON.
		fmt.Fprintf(&text, "\nits status: %.*s", statusShown, s.factory.Secrets.MaskText(string(status)))
		if line := s.watch.Spec.ReadyLine(stored); line != "" {
			fmt.Fprintf(&text, "\n%s\n    %s", readyAdvice, line)
		}
	}
	operator := s.env.Profile.Operator.Name
	if tail := s.env.Host.Logs.Open(operator).Tail(); tail != "" {
		fmt.Fprintf(&text, "\n%s's log ends:\n%s", operator, tail)
	}
	return text.String()
}

// awaitWork waits for the working state, and for the writes that such an input has drawn before. The absence of those
// is no fault, so it also ends once the operator has let its longest pause go by. It reports whether nothing can follow.
func (s *stage) awaitWork(control *fixture.Object) (finished bool) {
	if s.missing != "" {
		return false
	}
	missing := s.wait.within(s.timeout(), func(h *history.History, now time.Duration) string {
		// A write in flight may be the one that says that the work has only begun.
		if missing := cmp.Or(isWorking(control)(h, now), s.wait.calm(0, control)(h, now)); missing != "" {
			return missing
		}
		c, repeated := h.Copy(control.Token), s.wait.reviewer.loops().Kinds
		inputs := evidence.Inputs(c)
		last, usual := inputs[len(inputs)-1], s.usual.edit
		// The edits of a series may alternate between two values, which draw different work.
		// So the first two get all the time, and each later one is held to the last but one.
		inSeries, practised := last.Entry.Action == ledger.SeriesEdit, false
		if n := len(inputs); n == 1 {
			usual = s.usual.creation
		} else if n > 2 && inputs[n-3].Entry.Action == ledger.SeriesEdit {
			usual, practised = evidence.WorkFor(h, c, inputs[n-3], inputs[n-2].Entry.Began, repeated), true
		}
		work := evidence.WorkFor(h, c, last, math.MaxInt, repeated)
		if work.Covers(usual) && (practised || !inSeries) {
			// An edit that was cut short would lower the bar for the next, so several writes must be those for the first such edit.
			finished = practised && (work.Writes == 1 || work.Repeats(firstWorkLike(h, c, inputs, repeated)))
			return ""
		}
		silent, pause := now-work.Last, max(s.calmPeriod(), min(pauseFactor*usual.Pause, s.lookout()))
		// Writes to one kind of object may have been merged, and a loop's too show that the operator has got to that kind.
		reachedEachKind := func() bool { return evidence.WorkFor(h, c, last, math.MaxInt, nil).Reaches(usual) }
		if silent > pause && (reachedEachKind() || silent > s.longestStall(h, now-pause, repeated)) {
			return ""
		}
		s.wait.reviewer.findLoopsSoon()
		return fmt.Sprintf("%s has done less for %s than it usually does", h.Operator, c.Object.Path())
	})
	if missing != "" {
		s.requireWorking(control, 0)
	}
	return finished
}

// longestStall is how long the operator may be silent on a control before its work has reached each usual kind of object.
func (s *stage) longestStall(h *history.History, since time.Duration, repeated evidence.WriteKinds) time.Duration {
	if evidence.Busy(h, since, repeated) {
		return s.longestInQueue()
	}
	return s.lookout()
}

// firstWorkLike returns the work for the first edit of a series that set the value which the last one did.
func firstWorkLike(h *history.History, c *history.Copy, inputs []evidence.Input, repeated evidence.WriteKinds) evidence.Work {
	first := len(inputs) - 1
	for first >= 2 && inputs[first-2].Entry.Action == ledger.SeriesEdit {
		first -= 2
	}
	return evidence.WorkFor(h, c, inputs[first], inputs[first+1].Entry.Began, repeated)
}

// hasDoneAll reports whether a control's last input has drawn all the work after which, in the rehearsal, no more came.
func (s *stage) hasDoneAll(control *fixture.Object) bool {
	return history.Read(s.journal, func(h *history.History) bool {
		c := h.Copy(control.Token)
		inputs := evidence.Inputs(c)
		last, usual := inputs[len(inputs)-1], s.usual.edit
		if len(inputs) == 1 {
			usual = s.usual.creation
		}
		return s.looksOutAfter(usual) && c.LastInputBefore(math.MaxInt).Seq == last.Seq && evidence.WorkFor(h, c, last, math.MaxInt, nil).Covers(usual)
	})
}
