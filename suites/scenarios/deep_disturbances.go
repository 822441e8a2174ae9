package scenarios

import (
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"github.com/handsoff-e2e/handsoff/internal/judge/deep"
	"github.com/handsoff-e2e/handsoff/internal/judge/evidence"
	"github.com/handsoff-e2e/handsoff/internal/ledger"
	"github.com/handsoff-e2e/handsoff/internal/ledger/history"
	"github.com/handsoff-e2e/handsoff/internal/record/recorder"
	"github.com/handsoff-e2e/handsoff/internal/run/fixture"
	"github.com/handsoff-e2e/handsoff/internal/run/rounds"
)

// disturbances strike no write, but what the operator sees. Each brings its fault about, ends it, and says what is to be compared.
var disturbances = map[deep.Mishap]func(*trial){
	deep.Late: lateEvents, deep.Old: oldView, deep.Stripped: strippedMarks, deep.Alone: lateCompanions,
	deep.Unready: unreadyPods, deep.TakenBack: editTakenBack, deep.FailedJob: failedJobs,
}

// planDisturbances lists those of a kind that can arise for the watch. It skips the check if there is none.
func planDisturbances(in injector, kind deep.Kind) (faults []deep.Fault) {
	needsSeveralControls(in.Stage)
	switch model := in.Watch.Model; kind {
	case deep.LateEvents:
		for _, resource := range watchedKinds(in.Stage) {
			faults = append(faults, deep.Fault{Input: deep.Create, Mishap: deep.Late, Of: resource}, deep.Fault{Input: deep.Edit, Mishap: deep.Late, Of: resource})
		}
	case deep.OldView:
		for _, field := range append([]string{""}, in.heaviest...) {
			faults = append(faults, deep.Fault{Input: deep.Edit, Mishap: deep.Old, Of: field})
		}
		if !model.Is("namespaces") {
			faults = append(faults, deep.Fault{Input: deep.Recreate, Mishap: deep.Old})
		}
	case deep.StrippedMarks:
		faults = []deep.Fault{{Input: deep.Edit, Mishap: deep.Stripped}}
	case deep.LateCompanion:
		if len(model.Companions) == 0 || model.Is("namespaces") {
			in.Skip("the sample has no companion of its own")
		}
		faults = []deep.Fault{{Input: deep.Create, Mishap: deep.Alone}}
	case deep.FailingPods:
		if len(podsOf(in.Stage, model)) == 0 {
			in.Skip("no pod of a control runs on the simulated node")
		}
		faults = []deep.Fault{{Input: deep.Edit, Mishap: deep.Unready}, {Input: deep.Edit, Mishap: deep.TakenBack}}
		if len(jobsOf(in.Stage, model)) > 0 {
			faults = append(faults, deep.Fault{Input: deep.Create, Mishap: deep.FailedJob})
		}
	}
	return faults
}

// watchedKinds names the resources of a control and of its children that the operator watches.
func watchedKinds(s *rounds.Stage) (resources []string) {
	watched := rounds.Read(s, func(h *history.History) []schema.GroupResource { return evidence.Watched(h, h.Operator) })
	for _, member := range s.Members(s.Watch.Model, anyMember) {
		if slices.Contains(watched, member.GroupResource()) && !member.IsLease() {
			resources = append(resources, member.GroupResource().String())
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(resources)))
}

func lateEvents(t *trial) {
	t.differences = t.childrenAndWay
	resource := schema.ParseGroupResource(t.fault.Of)
	isOwn := resource == t.Watch.Resource.GroupResource()
	t.send(fixture.Order{}, func() {
		order := recorder.Resync{Mode: recorder.Hold}
		if t.strike(); isOwn {
			order.Objects = nameOf(t.control)
		}
		t.tell(resource, order)
	})
	t.leaveStale()
	if !isOwn {
		// Any reason for another pass will do.
		t.newVersion()
		t.leaveStale()
	}
	t.tell(resource, recorder.Resync{})
}

func oldView(t *trial) {
	t.differences = func(h *history.History) []ledger.Difference {
		differences := t.childrenAndWay(h)
		for i, d := range differences {
			// To delete a child of the new object for the old one takes no more than a test of the uid to avoid.
			if d.Op == ledger.MoreCreated || d.Op == ledger.MoreDeleted && t.fault.Input == deep.Edit {
				differences[i].Excuse = "only a read past its cache could have told it that the object was old"
			}
		}
		return differences
	}
	resource := t.Watch.Resource.GroupResource()
	t.send(fixture.Order{}, func() {
		if t.strike(); t.fault.Input == deep.Recreate {
			// Its next version is then one with a deletionTimestamp, also if the operator has no finalizer.
			t.Must(t.Factory.Hold(t.Ctx, t.control))
			t.Settle()
		}
		t.tell(resource, recorder.Resync{Mode: recorder.Keep, Objects: nameOf(t.control)})
		if t.fault.Input == deep.Edit {
			t.newVersion()
		}
	})
	t.Settle()
	t.Factory.Mark(ledger.Disturb, t.control)
	t.tell(resource, recorder.Resync{Mode: recorder.Replay})
	t.leaveStale()
	t.tell(resource, recorder.Resync{Objects: nameOf(t.control)})
}

func strippedMarks(t *trial) {
	t.differences = t.childrenAndWay
	t.send(fixture.Order{}, func() {
		t.strike()
		t.Must(t.Factory.StripMarks(t.Ctx, t.control))
	})
}

func lateCompanions(t *trial) {
	t.differences = t.children
	t.send(fixture.Order{Role: ledger.VariedControl, Alone: true, CompanionsLater: true}, t.strike)
	t.Settle()
	t.Must(t.Watch.CreateCompanions(t.Ctx, t.control))
}

func (t *trial) newVersion() {
	_, err := t.Factory.NewVersion(t.Ctx, t.control)
	t.Must(err)
}

// leaveStale waits for no rest, since an operator may rightly keep trying for as long as its cache is wrong.
func (t *trial) leaveStale() {
	t.HoldRound("the operator to act on a stale cache", t.Limits().Window/2, func(*history.History) bool { return false })
}

func nameOf(control *fixture.Object) []types.NamespacedName {
	return []types.NamespacedName{{Namespace: control.Namespace, Name: control.Name}}
}

// tell gives an order to each of the operator's watches of a resource.
func (t *trial) tell(resource schema.GroupResource, order recorder.Resync) {
	watches := rounds.Read(t.Stage, func(h *history.History) []*history.View { return evidence.OpenWatches(h.Process(h.Operator), resource) })
	for _, watch := range watches {
		giveOrder(t.Stage, watch, order)
	}
}
