package scenarios

import (
	"slices"
	"strings"

	"github.com/handsoff-e2e/handsoff/internal/base/concurrently"
	"github.com/handsoff-e2e/handsoff/internal/judge/evidence"
	"github.com/handsoff-e2e/handsoff/internal/ledger"
	"github.com/handsoff-e2e/handsoff/internal/ledger/history"
	"github.com/handsoff-e2e/handsoff/internal/profile"
	"github.com/handsoff-e2e/handsoff/internal/run/fixture"
	"github.com/handsoff-e2e/handsoff/internal/run/rounds"
)

var collision = []rounds.Scenario{
	{ID: "collision/name", Says: "someone else's object with a child's name is not adopted, overwritten or deleted", Run: takenNames},
	{ID: "collision/namesake", Says: "objects with one name in different namespaces are kept apart", Run: namesakes},
	{ID: "collision/siblings", Says: "two matches in one namespace take nothing from each other", Run: siblings},
}

// maxCollisions keeps the fixture small for an operator that makes dozens of children.
const maxCollisions = 10

// An operator may create or update by name, and clean up by name.
func takenNames(s *rounds.Stage) {
	needsSeveralControls(s)
	if len(usualChildren(s)) == 0 {
		s.Skip(s.Operator() + " makes no child")
	}
	firsts, others := onePerKind(foreseeableChildren(s))
	children := slices.Concat(firsts, others)
	if children = children[:min(len(children), maxCollisions)]; len(children) == 0 {
		s.Skip("no child of " + s.Operator() + " has a name that someone else could have taken first")
	}

	// Each child gets a control, since an operator stops at the first that it cannot have.
	var orders []fixture.Order
	for taken := range slices.Chunk(children, 1) {
		orders = append(orders, findsTaken(s, taken))
	}
	// One more finds all the names taken, and will leave the filter.
	exit := slices.IndexFunc(s.Watch.Exits, func(exit profile.Draft) bool { return !relabelsNamespace(s, exit) })
	if exit >= 0 {
		orders = append(orders, findsTaken(s, children))
	}
	controls := s.Create(orders...)
	s.Settle()
	s.Edit(controls...)
	s.Settle()
	if exit >= 0 {
		s.Must(s.Watch.Unmatch(s.Ctx, controls[len(children)], s.Watch.Exits[exit]))
	}
	s.Delete(controls[:len(children)]...)
	s.Until(rounds.AfterWindow)
}

// findsTaken orders a control for which someone else's objects have the names of some children.
func findsTaken(s *rounds.Stage, children []ledger.Ref) fixture.Order {
	model := s.Watch.Model
	return fixture.Order{
		Role: ledger.HinderedControl,
		// A name that is not the control's is free only in a new namespace.
		Alone: slices.ContainsFunc(children, func(child ledger.Ref) bool { return !strings.Contains(child.Name, model.Token) }),
		Prepare: func(control *fixture.Object) error {
			return concurrently.Each(children, func(child ledger.Ref) error { return s.Watch.PlantForeign(s.Ctx, child, model, control) })
		},
	}
}

// clusterMachinery are the API groups whose objects act on the whole cluster, and so are never planted.
var clusterMachinery = []string{"admissionregistration.k8s.io", "apiextensions.k8s.io", "apiregistration.k8s.io"}

// foreseeableChildren are those whose name is known before their control exists, and free until then.
func foreseeableChildren(s *rounds.Stage) []ledger.Ref {
	model, first, children := s.Watch.Model, s.Watch.First, usualChildren(s)
	ofFirst := s.Members(first, rounds.IsChild)
	return rounds.Read(s, func(h *history.History) []ledger.Ref {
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
			return child.Namespace != model.Namespace || !s.Watch.HasFreeNamespace()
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

// A list, a cache key or a cluster-scoped name may leave the namespace out.
func namesakes(s *rounds.Stage) {
	needsSeveralControls(s)
	controls, decoys := s.Watch.Namesakes()
	if len(controls)+len(decoys) == 0 {
		s.Skip("the sample's name cannot be used again in another namespace")
	}
	resident := workingControl(s, fixture.Order{Alone: true})
	var orders []fixture.Order
	for _, draft := range controls {
		orders = append(orders, fixture.Order{Draft: draft, Role: ledger.HinderedControl, NamesakeOf: resident})
	}
	for _, draft := range decoys {
		orders = append(orders, fixture.Order{Draft: draft, Role: ledger.Decoy, NamesakeOf: resident})
	}
	comeChangeAndGo(s, orders...)
}

// Both may claim one child, and a selector by which one is pruned may fit both.
func siblings(s *rounds.Stage) {
	needsSeveralControls(s)
	if !s.Watch.HasFreeName() {
		s.Skip("the filter fixes the name, so no two matches can stand side by side")
	}
	resident := workingControl(s, fixture.Order{Alone: true})
	comeChangeAndGo(s, fixture.Order{Role: ledger.HinderedControl, Joins: resident})
}

func comeChangeAndGo(s *rounds.Stage, orders ...fixture.Order) {
	newcomers := s.Create(orders...)
	s.Settle()
	s.Edit(newcomers...)
	s.Settle()
	if control := newcomers[0]; !control.Excluded {
		// To ignore it is a finding, so it gets more than one rest.
		s.Await("a write for "+control.Path(), s.Limits().Window, func(h *history.History) bool {
			return evidence.WroteTo(h.Copy(control.Token), h.Operator)
		})
	}
	s.Delete(newcomers...)
	s.Settle()
}
