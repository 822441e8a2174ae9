package scenarios

import (
	"github.com/handsoff-e2e/handsoff/internal/judge/evidence"
	"github.com/handsoff-e2e/handsoff/internal/ledger"
	"github.com/handsoff-e2e/handsoff/internal/ledger/history"
	"github.com/handsoff-e2e/handsoff/internal/run/fixture"
	"github.com/handsoff-e2e/handsoff/internal/run/rounds"
)

// An operator may remember an object by its name, or trip over the children that one of that name has left.
func recreated(s *rounds.Stage) {
	needsSeveralControls(s)
	if !s.Watch.AnswersCreations() {
		s.Skip(s.Operator() + " does not act on a new object")
	}
	if s.Watch.Model.Is("namespaces") {
		s.Skip("a Namespace takes too long to go")
	}
	surviving(s, func() {
		first := workingControl(s, fixture.Order{})
		firstState := stateNow(s, first)
		second := remake(s, first, false)
		if second == nil {
			s.Remark(ledger.NotExercised, "the first object did not go, or a second was refused")
			return
		}
		differences := lasting(s, "the children of an object that was made again", s.Limits().Timeout, func(h *history.History) []ledger.Difference {
			c := h.Copy(second.Token)
			differences := stateOf(s, h, second).Lacks(firstState)
			if evidence.Reaction(h, c, c.Seq) == nil {
				return append(differences, ledger.Difference{Object: c.Object, Op: ledger.Replace, Cause: "it wrote nothing for that"})
			}
			return append(differences, notWorking(h, c)...)
		})
		if len(differences) > 0 {
			record(s, ledger.Trial{Says: "with the object deleted and made again", Token: second.Token, Differences: differences})
		} else if rounds.Read(s, func(h *history.History) bool { return !h.Cluster.NoControllerManager }) {
			amongOrphans(s, second)
		}
	})
}

// amongOrphans leaves the verdict to the other rules, since to adopt an orphan and to refuse it are both right.
func amongOrphans(s *rounds.Stage, control *fixture.Object) {
	orphans := ownChildren(s, control)
	if len(orphans) == 0 {
		return
	}
	if again := remake(s, control, true); again != nil {
		s.Edit(again)
		s.Settle()
		s.Delete(again)
		s.Settle()
	}
	deleteAll(s, orphans)
}

// remake returns nil if the control does not go, or its successor is refused.
func remake(s *rounds.Stage, control *fixture.Object, orphans bool) *fixture.Object {
	if orphans {
		s.Must(s.Factory.Orphan(s.Ctx, control))
	} else {
		s.Must(s.Factory.DeleteUnlessProtected(s.Ctx, control.Ref))
	}
	s.Settle()
	if !s.Await(control.Path()+" to go", s.Limits().Window, func(h *history.History) bool { return !h.Object(control.Ref).Exists() }) {
		return nil
	}
	if left := ownChildren(s, control); !orphans && len(left) > 0 {
		// With a child that is still good, such as a certificate, the operator would rightly do less the second time.
		deleteAll(s, left)
		s.Settle()
	}
	again, err := s.Watch.Recreate(s.Ctx, control)
	if s.Must(err); again != nil {
		s.Replace(control, again)
		s.Settle()
	}
	return again
}

func notWorking(h *history.History, c *history.Copy) []ledger.Difference {
	if why := evidence.Working(h, c); why != "" {
		return []ledger.Difference{{Object: c.Object, Path: "/status", Op: ledger.Replace, Cause: why}}
	}
	return nil
}
