package scenarios

import (
	"slices"
	"time"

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

// This file has the faults that strike no write, but what the operator sees.

// disturbances lists those of a kind that can arise for the watch. It skips the check if there is none.
func disturbances(s *rounds.Stage, kind deep.Kind, heaviest []string) (faults []deep.Fault) {
	needsSeveralControls(s)
	switch model := s.Watch.Model; kind {
	case deep.LateEvents:
		for _, resource := range watchedKinds(s) {
			faults = append(faults, deep.Fault{Input: deep.Create, Mishap: deep.Late, Of: resource}, deep.Fault{Input: deep.Edit, Mishap: deep.Late, Of: resource})
		}
	case deep.OldView:
		faults = []deep.Fault{{Input: deep.Edit, Mishap: deep.Old}}
		for _, field := range heaviest {
			faults = append(faults, deep.Fault{Input: deep.Edit, Mishap: deep.Old, Of: field})
		}
		if !model.Is("namespaces") {
			faults = append(faults, deep.Fault{Input: deep.Recreate, Mishap: deep.Old})
		}
	case deep.StrippedMarks:
		faults = []deep.Fault{{Input: deep.Edit, Mishap: deep.Stripped}}
	case deep.LateCompanion:
		if len(model.Companions) == 0 || model.Is("namespaces") {
			s.Skip("the sample has no companion of its own")
		}
		faults = []deep.Fault{{Input: deep.Create, Mishap: deep.Alone}}
	case deep.FailingPods:
		if !setPodsFailing(s, model, false) {
			s.Skip("no pod of a control runs on the simulated node")
		}
		faults = []deep.Fault{{Input: deep.Edit, Mishap: deep.Unready}}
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

// disturb brings a fault about and ends it. It returns once all is at rest again.
func (t *trial) disturb() {
	give := func(arm func(control *fixture.Object)) {
		t.give(t.subject, func(control *fixture.Object) {
			control.Excused = true
			t.strike(control.Token)
			arm(control)
		})
	}
	switch own := t.Watch.Resource.GroupResource().String(); t.fault.Mishap {
	case deep.Late:
		give(func(control *fixture.Object) {
			order := recorder.Resync{Mode: recorder.Hold}
			if t.fault.Of == own {
				order.Objects = nameOf(control)
			}
			t.tell(t.fault.Of, order)
		})
		t.leaveStale()
		if t.fault.Of != own {
			// Any reason for another pass will do.
			_, err := t.Factory.NewVersion(t.Ctx, t.control)
			t.Must(err)
			t.leaveStale()
		}
		t.tell(t.fault.Of, recorder.Resync{})
	case deep.Old:
		give(func(control *fixture.Object) {
			if t.fault.Input == deep.Recreate {
				// Its next version is then one with a deletionTimestamp, also if the operator has no finalizer.
				t.Must(t.Factory.Hold(t.Ctx, control))
				t.Settle()
			}
			t.tell(own, recorder.Resync{Mode: recorder.Keep, Objects: nameOf(control)})
			if t.fault.Input == deep.Edit {
				_, err := t.Factory.NewVersion(t.Ctx, control)
				t.Must(err)
			}
		})
		t.Settle()
		t.Factory.Mark(ledger.Disturb, t.control)
		t.tell(own, recorder.Resync{Mode: recorder.Replay})
		t.leaveStale()
		t.tell(own, recorder.Resync{Objects: nameOf(t.control)})
	case deep.Stripped:
		give(func(control *fixture.Object) { t.Must(t.Factory.StripMarks(t.Ctx, control)) })
	case deep.Alone:
		give(func(*fixture.Object) {})
		t.Settle()
		t.Must(t.Watch.CreateCompanions(t.Ctx, t.control))
	case deep.Unready:
		give(func(control *fixture.Object) {
			setPodsFailing(t.Stage, control, true)
			t.Settle()
		})
		t.Settle()
		setPodsFailing(t.Stage, t.control, true)
		t.Settle()
		t.Sleep("the operator to see its pods fail", t.Limits().Window)
		setPodsFailing(t.Stage, t.control, false)
	}
	t.Factory.Mark(ledger.Disturb, t.control)
	t.Settle()
}

// leaveStale waits for no rest, since an operator may rightly keep trying for as long as its cache is wrong.
func (t *trial) leaveStale() {
	t.HoldRound("the operator to act on a stale cache", t.Limits().Window/2, func(*history.History) bool { return false })
}

func nameOf(control *fixture.Object) []types.NamespacedName {
	return []types.NamespacedName{{Namespace: control.Namespace, Name: control.Name}}
}

// tell returns once each of the operator's watches of a resource has taken an order.
func (t *trial) tell(resource string, order recorder.Resync) {
	began := t.Journal.Seq()
	for _, watch := range rounds.Read(t.Stage, func(h *history.History) []*history.View {
		return evidence.OpenWatches(h.Process(h.Operator), schema.ParseGroupResource(resource))
	}) {
		order.Watch = watch.Seq
		t.Resync(order)
		t.Within("the recorder to take an order", t.Limits().Timeout, func(*history.History) bool {
			_, done := watch.ResyncAfter(began)
			return done || !watch.Open()
		})
	}
}

// An operator may compare a child with what it sent, and replace what it cannot change.
func overridingAdmission(s *rounds.Stage) {
	needsInjector(s)
	takeTurn(s)
	fault := deep.Fault{Input: deep.Create, Mishap: deep.Admitted}
	s.Try(func() {
		control, wasChanged := admittedControl(s, fixture.Order{Role: ledger.VariedControl, Announce: func(control *fixture.Object) {
			record(s, ledger.Trial{Fault: fault.String(), Says: fault.Says(), Token: control.Token})
		}}, true)
		if !wasChanged {
			s.Remark(ledger.NotExercised, "no pod and no pod template of the control's passed the webhook")
			return
		}
		for range resyncPasses {
			reconcileUnchanged(s, control)
		}
	})
}

// renewEvery is as often as client-go renews.
const renewEvery = 2 * time.Second

// An operator may wait to be elected, and then never look at its Lease again. To exit is right.
func lostLease(s *rounds.Stage) {
	needsSeveralControls(s)
	if len(s.Factory.HeldLeases()) == 0 {
		s.Skip(s.Operator() + " holds no Lease")
	}
	takeTurn(s)
	control, fault := workingControl(s, fixture.Order{}), deep.Fault{Input: deep.Edit, Mishap: deep.LostLease}
	control.Excused = true
	lost := ledger.Trial{Fault: fault.String(), Says: fault.Says(), Token: control.Token}
	record(s, lost)

	// No rest can come while the operator stands by, so all this is one step.
	var duration time.Duration
	holdLeases := func(what string, limit func() time.Duration, until rounds.Condition) {
		for began := s.Journal.Now(); !rounds.Read(s, until) && s.Journal.Now() <= began+limit() && s.Ctx.Err() == nil; {
			var err error
			duration, err = s.Factory.TakeLeases(s.Ctx, time.Now().Add(s.Journal.Clock.Ahead()))
			s.Must(err)
			s.HoldRound(what, renewEvery, until)
		}
	}
	holdLeases("the operator to see that it has lost its Lease", func() time.Duration { return duration + s.Limits().Window }, rounds.HasExited)
	if began := s.Journal.Seq(); !rounds.Read(s, rounds.HasExited) {
		s.Edit(control)
		holdLeases("a write that must not come", func() time.Duration { return s.Limits().Window }, func(h *history.History) bool {
			for _, w := range evidence.Responses(h, h.Copy(control.Token), began) {
				lost.Differences = []ledger.Difference{{Object: w.Target.Ref, Op: ledger.Written}}
			}
			return lost.Differences != nil || rounds.HasExited(h)
		})
	}
	if lost.Differences != nil {
		record(s, lost)
	}
	s.ExcuseExit()
}
