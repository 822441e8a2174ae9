package rounds

import (
	"cmp"
	"context"
	"slices"

	"github.com/handsoff-e2e/handsoff/internal/base/concurrently"
	"github.com/handsoff-e2e/handsoff/internal/ledger"
	"github.com/handsoff-e2e/handsoff/internal/ledger/history"
	"github.com/handsoff-e2e/handsoff/internal/run/fixture"
)

// Create makes copies side by side. An order with no Draft and no Role is for a plain control.
func (s *Stage) Create(orders ...fixture.Order) []*fixture.Object {
	made := make([]*fixture.Object, len(orders))
	places := make([]int, len(orders))
	for i := range orders {
		order := &orders[i]
		order.Check, order.Role, places[i] = s.Check, cmp.Or(order.Role, ledger.Control), i
		if order.Draft.Object == nil {
			order.Draft = s.Watch.Spec.Control
		}
		if order.Draft.Fixed() {
			s.freeName(order.Draft)
		}
	}
	err := concurrently.Each(places, func(i int) (err error) {
		made[i], err = s.Watch.Create(s.Ctx, s.withCompanionsAtRest(orders[i]))
		return err
	})
	for _, object := range made {
		if object == nil {
			continue
		}
		if object.Draft.Fixed() {
			s.engine.holders[object.Ref] = object
		}
		s.Objects = append(s.Objects, object)
	}
	s.Must(err)
	return made
}

// CreateControl makes a copy of the sample that passes the filter.
func (s *Stage) CreateControl(order fixture.Order) *fixture.Object { return s.Create(order)[0] }

// Replace has the stage go on with an object that was made under the name of one of its own.
func (s *Stage) Replace(gone, successor *fixture.Object) {
	s.Objects[slices.Index(s.Objects, gone)] = successor
}

// Edit gives the `change` field of copies its next value. It annotates any other object.
func (s *Stage) Edit(objects ...*fixture.Object) { s.EditAs(ledger.Edit, objects...) }

// EditAs is Edit, under another action in the ledger.
func (s *Stage) EditAs(action ledger.Action, objects ...*fixture.Object) {
	s.Each(objects, func(ctx context.Context, object *fixture.Object) error { return s.Factory.Edit(ctx, action, object) })
}

// Delete deletes objects. The operator's finalizers may still hold them.
func (s *Stage) Delete(objects ...*fixture.Object) { s.Each(objects, s.Factory.Delete) }

// Each takes one step on several objects side by side.
func (s *Stage) Each(objects []*fixture.Object, step func(context.Context, *fixture.Object) error) {
	s.Must(concurrently.Each(objects, func(object *fixture.Object) error { return step(s.Ctx, object) }))
}

// Find returns an Object for something that another has made.
func (s *Stage) Find(ref ledger.Ref) *fixture.Object {
	object, err := s.Factory.Find(ref)
	s.Must(err)
	return object
}

// Members lists those of a control, its companions and its children that are there, in the order of their creation.
func (s *Stage) Members(control *fixture.Object, chosen func(*history.History, *history.Object) bool) []ledger.Ref {
	return Read(s, func(h *history.History) (refs []ledger.Ref) {
		for _, member := range h.Copy(control.Token).Members {
			if member.Exists() && chosen(h, member) {
				refs = append(refs, member.Ref)
			}
		}
		return refs
	})
}

// IsChild chooses the Members that the operator has made.
func IsChild(h *history.History, member *history.Object) bool {
	return member.Part == "" && member.Creator == h.Operator && !member.IsLease()
}

// removeFinishedControls comes before skips and kills, in each of which every control would cost its work again. The run's own stay.
func (e *Engine) removeFinishedControls() {
	for _, s := range e.stages {
		if s.ended {
			s.removeControls()
		}
	}
}

// removeControls spares the operator the work for them in later rounds. What is excluded stays, to be watched to the end.
func (s *Stage) removeControls() {
	if s.Check == "" || s.engine.isOver() {
		return
	}
	controls := Read(s, func(h *history.History) []*fixture.Object {
		return slices.DeleteFunc(slices.Clone(s.Objects), func(object *fixture.Object) bool {
			return object.Copy == nil || object.Excluded || object.Draft.Fixed() || !h.Object(object.Ref).Exists() || h.Object(object.Ref).Latest().Deleting
		})
	})
	if err := concurrently.Each(controls, func(control *fixture.Object) error { return s.Factory.DeleteUnlessProtected(s.Ctx, control.Ref) }); err != nil {
		s.Host.Fail(err)
	}
}
