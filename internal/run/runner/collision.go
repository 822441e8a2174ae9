package runner

import (
	"maps"
	"slices"
	"strings"

	"github.com/handsoff-e2e/handsoff/internal/base/concurrently"
	"github.com/handsoff-e2e/handsoff/internal/ledger"
	"github.com/handsoff-e2e/handsoff/internal/ledger/history"
	"github.com/handsoff-e2e/handsoff/internal/profile"
	"github.com/handsoff-e2e/handsoff/internal/run/fixture"
)

// maxCollisions keeps the fixture small for an operator that makes dozens of children.
const maxCollisions = 10

// createCollidingControls makes one for each child, since an operator stops at the first that it cannot have.
// One more finds all the names taken, and will leave the filter.
func (s *stage) createCollidingControls() error {
	firsts, others := onePerKind(s.foreseeableChildren())
	children := slices.Concat(firsts, others)
	children = children[:min(len(children), maxCollisions)]
	if len(children) == 0 {
		s.doesNotApply("no child of %s has a name that someone else could have taken first", s.env.Profile.Operator.Name)
		return nil
	}
	groups := slices.Collect(slices.Chunk(children, 1))
	if _, canLeave := s.ownExit(); canLeave {
		groups = slices.Insert(groups, 0, children)
	}
	return inOrder(groups, func(taken []ledger.Ref) error {
		// A name that is not the control's is free only in a new namespace.
		alone := slices.ContainsFunc(taken, func(child ledger.Ref) bool { return !strings.Contains(child.Name, s.usual.control.Token) })
		_, err := s.addControl(fixture.Order{Role: ledger.HinderedControl, Alone: alone, Prepare: func(control *fixture.Object) error {
			return concurrently.Each(taken, func(child ledger.Ref) error { return s.watch.PlantForeign(s.ctx, child, s.usual.control, control) })
		}})
		return err
	})
}

// clusterMachinery are the API groups whose objects act on the whole cluster, and so are never planted.
var clusterMachinery = []string{"admissionregistration.k8s.io", "apiextensions.k8s.io", "apiregistration.k8s.io"}

// foreseeableChildren are those whose name is known before their control exists, and free until then.
func (s *stage) foreseeableChildren() []ledger.Ref {
	model, first, children := s.usual.control, s.watch.First, s.usualChildren()
	ofFirst := s.childrenOf(first)
	return history.Read(s.journal, func(h *history.History) []ledger.Ref {
		return slices.DeleteFunc(children, func(child ledger.Ref) bool {
			writes := h.OwnWrites(h.Object(child).Writes)
			generated := slices.ContainsFunc(writes, func(w *history.Write) bool { return w.Created() && w.Object.Name == "" })
			inControl := model.Is("namespaces") && child.Namespace == model.Name
			if controlsKindOf(h, h.Object(child)) || generated || inControl || slices.Contains(clusterMachinery, child.Group) {
				return true
			}
			if strings.Contains(child.Namespace+child.Name, model.Token) {
				// The first control shows whether the rest of the name varies, unless it got no such child for want of a webhook's defaults.
				isSuch := func(other ledger.Ref) bool { return other.GroupResource() == child.GroupResource() }
				return slices.ContainsFunc(ofFirst, isSuch) && h.Object(fixture.Counterpart(child, model, first)).Creator != h.Operator
			}
			return child.Namespace != model.Namespace || !s.watch.HasFreeNamespace()
		})
	})
}

// controlsKindOf reports whether the operator alone keeps the child's status, and so reconciles such an object whoever made it.
func controlsKindOf(h *history.History, child *history.Object) bool {
	writesStatus := slices.ContainsFunc(h.OwnWrites(child.Writes), func(w *history.Write) bool { return w.Subresource == "status" })
	anotherDoes := slices.ContainsFunc(child.Versions, func(v *history.Version) bool {
		return child.Author(v) == nil && slices.ContainsFunc(v.Changes, func(change ledger.Change) bool { return change.Path.Within("/status") })
	})
	return writesStatus && !anotherDoes && !child.Is("pods")
}

// ownExit returns a way out of the filter that takes no other control along.
func (s *stage) ownExit() (profile.Draft, bool) {
	for _, exit := range s.watch.Exits {
		if maps.Equal(exit.NamespaceLabels, s.watch.Spec.Control.NamespaceLabels) {
			return exit, true
		}
	}
	return profile.Draft{}, false
}

func (s *stage) dismiss(control *fixture.Object) error {
	if exit, canLeave := s.ownExit(); canLeave && control == s.objects[0] {
		return s.watch.Unmatch(s.ctx, control, exit)
	}
	return s.factory.Delete(s.ctx, control)
}

func (s *stage) createNamesakes(control *fixture.Object) error {
	controls, decoys := s.watch.Namesakes()
	if len(controls)+len(decoys) == 0 {
		s.doesNotApply("the sample's name cannot be used again in another namespace")
		return nil
	}
	control.Excused = true
	for role, drafts := range map[ledger.Role][]profile.Draft{ledger.HinderedControl: controls, ledger.Decoy: decoys} {
		for _, draft := range drafts {
			namesake, err := s.create(fixture.Order{Draft: draft, Role: role, NamesakeOf: control})
			if err != nil {
				return err
			}
			s.objects = append(s.objects, namesake)
		}
	}
	return nil
}

func (s *stage) createSibling(control *fixture.Object) error {
	if !s.watch.HasFreeName() {
		s.doesNotApply("the filter fixes the name, so no two matches can stand side by side")
		return nil
	}
	control.Excused = true
	_, err := s.addControl(fixture.Order{Role: ledger.HinderedControl, Joins: control})
	return err
}
