package scenarios

import (
	"github.com/handsoff-e2e/handsoff/internal/cluster/kube"
	"github.com/handsoff-e2e/handsoff/internal/judge/evidence"
	"github.com/handsoff-e2e/handsoff/internal/ledger"
	"github.com/handsoff-e2e/handsoff/internal/ledger/history"
	"github.com/handsoff-e2e/handsoff/internal/run/fixture"
	"github.com/handsoff-e2e/handsoff/internal/run/rounds"
)

var restart = []rounds.Scenario{
	{ID: "restart/unchanged", Says: "a restart with no change changes nothing", Run: editedBeforeRestart},
	{ID: "restart/catch-up", Says: "changes made while the operator was down are picked up", Run: changedWhileDown},
}

// The rule holds for every control that is at rest at the restart. The run's own have had no edit.
func editedBeforeRestart(s *rounds.Stage) {
	needsWrites(s)
	s.Edit(workingControl(s, fixture.Order{}))
	s.Until(rounds.Ending)
}

// An operator may act on events, and not on the state that it finds.
func changedWhileDown(s *rounds.Stage) {
	needsWrites(s)
	fixed := s.Watch.HasFixedName()
	if fixed {
		// The one control is needed as it is for the run's own restart.
		s.Until(rounds.Last)
	}
	// The rule compares with these. Each step from one value to the next may draw other work.
	control := workingControl(s, fixture.Order{})
	for range max(2, s.Watch.Editor.Cycle()+1) {
		s.EditAs(ledger.Rehearsal, control)
		s.Settle()
	}

	control.Excused = true
	missed, edited := []*fixture.Object{control}, false
	change := func() error {
		err := s.Factory.Edit(s.Ctx, ledger.DownEdit, control)
		if edited = err == nil; edited && !fixed {
			var created *fixture.Object
			if created, err = s.Watch.Create(s.Ctx, control.Order); err == nil {
				created.Excused, missed, s.Objects = true, append(missed, created), append(s.Objects, created)
			}
		}
		if kube.IsWebhookDown(err) {
			s.Remark(ledger.NotExercised, "its webhook refuses changes while it is down")
			return nil
		}
		return err
	}
	began := s.Journal.Seq()
	if fixed {
		s.Must(s.Restart(s.Ctx, rounds.StopGrace, change))
		s.Sleep("the new process to catch up", s.Limits().Window)
	} else {
		s.Until(rounds.Down)
		began = s.Journal.Seq()
		s.Must(change())
		s.Until(rounds.Ending)
		s.Settle()
	}
	if edited && s.Watch.AnswersEdits() {
		// A queue may put what the first list held behind all else.
		s.Await("an answer to an edit that it missed", s.Limits().Window, func(h *history.History) bool {
			return evidence.Unanswered(h, h.Copy(control.Token), began) == ""
		})
	}
	for _, each := range missed {
		// Work that it has begun gets its time. The rule judges what is missing after that.
		if len(answersAfter(s, each, began)) > 0 {
			s.AwaitWorking(each, s.Limits().Timeout)
		}
		markDue(s, each)
	}
}
