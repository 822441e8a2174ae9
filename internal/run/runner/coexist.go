package runner

import (
	"slices"

	"github.com/handsoff-e2e/handsoff/internal/base/concurrently"
	"github.com/handsoff-e2e/handsoff/internal/base/pointer"
	"github.com/handsoff-e2e/handsoff/internal/judge/evidence"
	"github.com/handsoff-e2e/handsoff/internal/ledger"
	"github.com/handsoff-e2e/handsoff/internal/ledger/history"
	"github.com/handsoff-e2e/handsoff/internal/run/fixture"
)

func (s *stage) scalings(control *fixture.Object) []fixture.Scaling {
	return s.factory.Scalings(s.membersOf(control, anyMember), s.childrenOf(control))
}

func (s *stage) autoscale(control *fixture.Object) error {
	if err := concurrently.Each(s.scalings(control), func(scaling fixture.Scaling) error { return s.factory.Scale(s.ctx, scaling) }); err != nil {
		return err
	}
	return s.provoke(control, fixture.Replicas)
}

func (s *stage) rolloutRestart(control *fixture.Object) error {
	workloads := slices.DeleteFunc(s.childrenOf(control), func(child ledger.Ref) bool { return !child.CanRollOut() })
	if err := concurrently.Each(workloads, func(workload ledger.Ref) error { return s.factory.RolloutRestart(s.ctx, workload) }); err != nil {
		return err
	}
	return s.provoke(control, ledger.PodTemplate)
}

// provoke gives an operator that does not watch its children reasons for a pass, but none to change that field of theirs.
func (s *stage) provoke(control *fixture.Object, field pointer.Pointer) error {
	control.Excused = true
	s.awaitSeen(s.childrenOf(control))
	s.sendResync(control)
	if s.editChanges(field) {
		return s.factory.Annotate(s.ctx, control)
	}
	_, err := s.factory.Edit(s.ctx, ledger.Edit, control)
	return err
}

// editChanges reports whether the rehearsal's edits changed a field of any child.
func (s *stage) editChanges(field pointer.Pointer) bool {
	return history.Read(s.journal, func(h *history.History) bool {
		c := h.Copy(s.usual.control.Token)
		firstEdit := evidence.Inputs(c)[1].Entry.Began
		return slices.ContainsFunc(h.OwnWrites(c.Writes), func(w *history.Write) bool {
			changes := slices.ContainsFunc(w.Changes(), func(change ledger.Change) bool { return change.Path.Within(field) })
			return w.Seq > firstEdit && w.Part == "" && (changes || w.Deletes() && w.Object.CanRollOut())
		})
	})
}

func (s *stage) createInjectedControl() error {
	var injector *fixture.Injector
	control, err := s.addControl(fixture.Order{Alone: true, Prepare: func(control *fixture.Object) (err error) {
		injector, err = s.factory.StartInjector(s.ctx, control)
		return err
	}})
	if err != nil {
		return err
	}
	// An operator that keeps replacing its pods never gets there, and that is for the rule to say.
	control.Excused = true
	if err := s.catchUpWith(control); err != nil {
		return err
	}
	s.wait.within(s.lookout(), isWorking(control))
	s.awaitStillness(control)
	if !injector.WasUsed() {
		return nil
	}
	s.factory.Mark(ledger.Inject, control)
	// Two passes tell a habit from a late stage. The wait for the second is the check's own.
	s.sendResync(control)
	err = s.catchUpWith(control)
	s.sendResync(control)
	for pass := 0; pass < 2 && err == nil && s.mayDropResync(control); pass++ {
		s.awaitStillness(control)
		err = s.passOverNewVersion(control, func() error { return s.catchUpWith(control) })
	}
	return err
}
