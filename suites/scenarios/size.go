package scenarios

import (
	"fmt"

	"github.com/handsoff-e2e/handsoff/internal/judge/evidence"
	"github.com/handsoff-e2e/handsoff/internal/ledger"
	"github.com/handsoff-e2e/handsoff/internal/ledger/history"
	"github.com/handsoff-e2e/handsoff/internal/run/fixture"
	"github.com/handsoff-e2e/handsoff/internal/run/rounds"
)

var size = []rounds.Scenario{
	{ID: "size/request", Says: "no request is larger than its limit", Run: watchTheRun},
	{ID: "size/annotations", Says: "the operator's annotations on one object stay within their limit", Run: foreignAnnotation},
	{ID: "size/growth", Says: "requests, objects and their children level off over repeated edits", Run: repeatedEdits},
	{ID: "size/large-input", Says: "a large, legal input is not copied into annotations, and draws no refusal", Run: largeInput},
	{ID: "size/neighbours", Says: "the operator and its neighbours do not grow each other's writes", Run: besideNeighbours},
}

// A snapshot may take another writer's annotation in.
func foreignAnnotation(s *rounds.Stage) {
	control := s.Watch.Shared()
	if control == nil {
		control = workingControl(s, fixture.Order{})
	}
	s.Must(s.Factory.Annotate(s.Ctx, control))
	s.Until(rounds.Ending)
}

func repeatedEdits(s *rounds.Stage) {
	needsWrites(s)
	control := workingControl(s, fixture.Order{})
	runSeries(s, control, func(edit int) bool {
		began := s.Journal.Seq()
		s.EditAs(ledger.SeriesEdit, control)
		s.SettleUnprobed(control)
		if len(answersAfter(s, control, began)) > 0 {
			return true
		}
		ignored := fmt.Sprintf("%s did not react to edit %d of %s", s.Operator(), edit, s.Watch.Editor.Path.Kubectl())
		if s.Watch.Editor.Named {
			s.GiveUp(ignored)
		}
		// It may rightly ignore a field that the harness chose, or a control that has run to its end.
		s.Remark(ledger.NotExercised, ignored+"; name a field that it acts on with `change`")
		return false
	})
}

// An operator may rightly reject the input without a write.
func largeInput(s *rounds.Stage) {
	needsWrites(s)
	if s.Watch.Large == nil {
		s.Skip("the sample has no field that is meant for bulk; name one with `largeInput`")
	}
	control := workingControl(s, fixture.Order{Role: ledger.LargeControl})
	s.Edit(control)
	s.Settle()
}

// Two operators may each store what the other wrote.
func besideNeighbours(s *rounds.Stage) {
	if len(s.Profile.Neighbours) == 0 {
		s.Skip("the profile has no neighbours")
	}
	control := workingControl(s, fixture.Order{})
	for _, neighbour := range s.Profile.Neighbours {
		name := neighbour.Name
		hasStarted := func(h *history.History) bool { return h.Process(name).Requests > 0 || evidence.Exited(h, name) != "" }
		if !s.Await("the neighbour "+name+" to start", s.Limits().Timeout, hasStarted) {
			s.GiveUp("the neighbour " + name + " made no request through its recorder")
		}
		// One that is later than this is still judged, and for one that never writes the rule warns.
		s.Await("a write by "+name, s.Limits().Window, func(h *history.History) bool { return evidence.WroteTo(h.Copy(control.Token), name) })
	}
	s.Edit(control)
	s.KeepUntil(rounds.AfterWindow)
}
