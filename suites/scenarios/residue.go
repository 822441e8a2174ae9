package scenarios

import (
	"slices"

	"github.com/handsoff-e2e/handsoff/internal/judge/evidence"
	"github.com/handsoff-e2e/handsoff/internal/ledger"
	"github.com/handsoff-e2e/handsoff/internal/ledger/history"
	"github.com/handsoff-e2e/handsoff/internal/run/fixture"
	"github.com/handsoff-e2e/handsoff/internal/run/rounds"
)

var residue = []rounds.Scenario{
	{ID: "residue/deleted", Says: "an object that is deleted can go", Run: deletedControl},
	{ID: "residue/unmatched", Says: "an object that has stopped matching can be deleted", Run: deletedFormerMatch},
	{ID: "residue/marks", Says: "no annotation, label or finalizer stays on an object that has stopped matching", Run: marksOnFormerMatch},
}

func deletedControl(s *rounds.Stage) {
	needsWrites(s)
	control := workingControl(s, fixture.Order{})
	drawWork(s, control)
	deleteAndAwait(s, control)
}

// The filter may also hide the deletion from the code that removes the finalizer.
func deletedFormerMatch(s *rounds.Stage) {
	withExits(s, func(controls []*fixture.Object, leave func()) {
		leave()
		deleteAndAwait(s, controls...)
	})
}

// Another writer's marks are there to show a cleanup that takes too much.
func marksOnFormerMatch(s *rounds.Stage) {
	withExits(s, func(controls []*fixture.Object, leave func()) {
		for _, control := range controls {
			plantMarks(s, control)
		}
		s.Settle()
		leave()
		// It may tidy up only at its next pass.
		s.Edit(controls...)
		s.KeepUntil(rounds.Ending)
		markDue(s, controls...)
	})
}

// deleteAndAwait allows limits.timeout for the cleanup of a match. For a former match none is under way, unless it is for matches too.
func deleteAndAwait(s *rounds.Stage, controls ...*fixture.Object) {
	deadline := s.Journal.Now() + s.Limits().Timeout
	s.Delete(controls...)
	s.KeepUntil(rounds.Ending)
	isHeld := func(h *history.History, chosen func(*history.Copy) bool) bool {
		return slices.ContainsFunc(h.Copies, func(c *history.Copy) bool { return chosen(c) && evidence.IsHeld(c) })
	}
	isOwn := func(c *history.Copy) bool {
		return slices.ContainsFunc(controls, func(control *fixture.Object) bool { return control.Token == c.Token })
	}
	isDeletedMatch := func(c *history.Copy) bool {
		_, unmatched := c.Step(ledger.Unmatch)
		return !unmatched && c.Self.Copy == c && ledger.FamilyOf(c.Check) == "residue"
	}
	const what = "the operator to remove its finalizer"
	if controls[0].Excluded {
		s.Await(what, s.Limits().Window, func(h *history.History) bool { return !isHeld(h, isOwn) })
	}
	s.Await(what, deadline-s.Journal.Now(), func(h *history.History) bool {
		return !isHeld(h, isOwn) || controls[0].Excluded && !isHeld(h, isDeletedMatch)
	})
	markDue(s, controls...)
}

// markDue ends the time that the operator has for the last step on some controls.
func markDue(s *rounds.Stage, controls ...*fixture.Object) {
	for _, control := range controls {
		s.Factory.Mark(ledger.Due, control)
	}
}
