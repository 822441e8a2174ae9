package runner

import (
	"fmt"
	"time"

	"github.com/handsoff-e2e/handsoff/internal/judge/evidence"
	"github.com/handsoff-e2e/handsoff/internal/ledger"
	"github.com/handsoff-e2e/handsoff/internal/ledger/history"
	"github.com/handsoff-e2e/handsoff/internal/run/fixture"
)

func (s *stage) awaitDelivery(control *fixture.Object) (receipt history.Receipt, ok bool) {
	ok = s.await(func(h *history.History, _ time.Duration) string {
		receipt = h.Process(h.Operator).Receipt(h.Object(control.Ref))
		return evidence.Sees(h, h.Object(control.Ref))
	})
	return receipt, ok
}

// awaitReaction waits for a write that concerns the control, and edits it for an operator that ignores creation.
func (s *stage) awaitReaction(control *fixture.Object) (time.Duration, error) {
	receipt, ok := s.awaitDelivery(control)
	if !ok {
		return 0, nil
	}
	var took time.Duration
	reacted := func(h *history.History, _ time.Duration) string {
		c := h.Copy(control.Token)
		reaction := evidence.Reaction(h, c, c.Seq)
		if reaction == nil {
			return evidence.Ignored(h, c)
		}
		// Time in which it was not yet watching says nothing of its pace.
		created, _ := c.Step(ledger.Create)
		took = max(time.Millisecond, reaction.At-max(created.At, receipt.View.At))
		return ""
	}

	// Until the rehearsal has tried it, an edit may cost the control its working state.
	pause := firstNudge
	needsNoEdit := func(h *history.History) bool { return evidence.Reaction(h, h.Copy(s.watch.First.Token), 0) != nil }
	if s.needsWorkingState() || history.Read(s.journal, needsNoEdit) {
		pause = patientNudge
	}
	for deadline := time.Now().Add(s.timeout()); ; pause *= 2 {
		missing := s.wait.within(min(pause, time.Until(deadline)), reacted)
		if missing == "" {
			if s.wait.pace.warm.Load() {
				s.wait.pace.observe(took)
			}
			return took, nil
		}
		if time.Now().After(deadline) || isBroken(s.journal) || s.ctx.Err() != nil {
			s.giveUp(missing)
			return 0, nil
		}
		if s.needsWorkingState() && history.Read(s.journal, needsNoEdit) {
			continue
		}
		if _, err := s.factory.Edit(s.ctx, ledger.Edit, control); err != nil {
			return 0, err
		}
	}
}

// relistsTolerated allows for edits that reach the operator in a list, because another check has just ended its watch.
const relistsTolerated = 10

// awaitResumption ends the watch that carried the control, and waits for the operator to go on from there.
func (s *stage) awaitResumption(control *fixture.Object) (time.Duration, error) {
	receipt, ok := s.awaitDelivery(control)
	// An informer backs off for seconds if a young watch ends without having carried an event, hence the edit.
	for tries := 0; ok && (tries == 0 || receipt.View.Verb != "watch"); tries++ {
		if tries == relistsTolerated {
			s.giveUp(fmt.Sprintf("%s only lists %s, and a passive operator must watch them", s.env.Profile.Operator.Name, control.GroupResource()))
			return 0, nil
		}
		if _, err := s.factory.Edit(s.ctx, ledger.Edit, control); err != nil {
			return 0, err
		}
		receipt, ok = s.awaitDelivery(control)
	}
	if !ok {
		return 0, nil
	}
	ended := s.journal.Now()
	s.env.EndWatch(receipt.View.Seq)
	s.await(func(h *history.History, _ time.Duration) string {
		return evidence.Resumed(h, receipt.View, receipt.ResourceVersion)
	})
	return s.journal.Now() - ended, nil
}

// awaitNeighbours gives each neighbour the time to write to the control.
func (s *stage) awaitNeighbours(control *fixture.Object) {
	for _, neighbour := range s.env.Profile.Neighbours {
		var exited string
		s.await(func(h *history.History, _ time.Duration) string {
			exited = evidence.Exited(h, neighbour.Name)
			if exited == "" && h.Process(neighbour.Name).Requests == 0 {
				return "the neighbour " + neighbour.Name + " made no request through its recorder"
			}
			return ""
		})
		if s.missing != "" || exited != "" {
			return
		}
		// One that is later than this is still judged, and one that never writes draws a warning.
		patience := max(s.limits().Window, history.Read(s.journal, s.wait.longestBacklog))
		s.wait.within(patience, func(h *history.History, _ time.Duration) string {
			if !evidence.WroteTo(h.Copy(control.Token), neighbour.Name) {
				return neighbour.Name + " wrote nothing for the control"
			}
			return ""
		})
	}
}
