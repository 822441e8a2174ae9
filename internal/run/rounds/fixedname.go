package rounds

import (
	"fmt"
	"slices"

	"github.com/handsoff-e2e/handsoff/internal/cluster/kube"
	"github.com/handsoff-e2e/handsoff/internal/ledger"
	"github.com/handsoff-e2e/handsoff/internal/ledger/history"
	"github.com/handsoff-e2e/handsoff/internal/profile"
	"github.com/handsoff-e2e/handsoff/internal/run/fixture"
)

// Where a filter fixes the name and the namespace, only one copy can exist at a time. A scenario that makes one therefore runs alone.

// HasFixedName reports whether that is so of the watch's controls.
func (w *Watch) HasFixedName() bool { return w.Spec.Control.Fixed() }

// hasItsName is false for a copy that has made way for another.
func (e *Engine) hasItsName(object *fixture.Object) bool {
	return object.Copy == nil || !object.Draft.Fixed() || e.holders[object.Ref] == object
}

// freeName takes away the copy that has a draft's name, with a rest before the next, so that no write for one is charged to the other.
func (s *Stage) freeName(draft profile.Draft) {
	s.Alone()
	holder := s.engine.holders[kube.Ref(s.Watch.Resource, draft.Object)]
	if holder == nil {
		return
	}
	leaving := append([]*fixture.Object{holder}, holder.Companions...)
	areGone := func(h *history.History) bool {
		return !slices.ContainsFunc(leaving, func(object *fixture.Object) bool { return h.Object(object.Ref).Exists() })
	}
	if s.engine.phase > Seeding {
		// What is excluded cannot stay for the run's windows, so the plainest get one of their own.
		if holder.Excluded && (holder.Role != ledger.Decoy || holder.Draft.Plainest) {
			s.Sleep("late writes to "+holder.Path(), s.Limits().Window)
		}
		s.Delete(leaving...)
		s.Settle()
		s.Await("the finalizers of "+holder.Path(), s.Limits().Window, areGone)
	}
	if !Read(s, areGone) {
		s.Each(leaving, s.Factory.Purge)
		s.Settle()
	}
	if !s.Await(holder.Path()+" to go", s.Limits().Timeout, areGone) {
		s.GiveUp(fmt.Sprintf("%s %s did not go when it was deleted", holder.Kind.Kind, holder.Path()))
	}
	delete(s.engine.holders, holder.Ref)
}
