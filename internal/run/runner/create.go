package runner

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/handsoff-e2e/handsoff/internal/ledger"
	"github.com/handsoff-e2e/handsoff/internal/run/fixture"
	"github.com/handsoff-e2e/handsoff/internal/run/session"
)

func (s *stage) create(order fixture.Order) (*fixture.Object, error) {
	order.Check = s.id.Check
	if order.Draft.Fixed() {
		return s.createUnderFixedName(order)
	}
	return s.watch.Create(s.ctx, order)
}

// createLargeControl makes no follower, since an operator may rightly reject the input without a write.
func (s *stage) createLargeControl() error {
	if s.watch.Large == nil {
		return errors.New("the check does not declare that it needs a large input")
	}
	_, err := s.addControl(fixture.Order{Role: ledger.LargeControl})
	return err
}

// createMarkedControl makes no follower either, since an operator may reject a Secret that has been tampered with.
func (s *stage) createMarkedControl() error {
	if !s.watch.HasSecrets() && s.id.Need == session.Secrets {
		// The Secrets are those that the operator will generate.
		return s.createControl(fixture.Order{})
	} else if !s.watch.HasSecrets() {
		return errors.New("the check does not declare that it needs Secrets")
	}
	_, err := s.addControl(fixture.Order{Marked: true})
	return err
}

// addControl makes a control that is no follower.
func (s *stage) addControl(order fixture.Order) (*fixture.Object, error) {
	order.Draft, order.Role = s.watch.Spec.Control, cmp.Or(order.Role, ledger.Control)
	control, err := s.create(order)
	if err == nil {
		s.objects = append(s.objects, control)
	}
	return control, err
}

func (s *stage) createControl(order fixture.Order) error {
	// A control may leave the filter by its namespace's labels, and must take no other along.
	order.Alone = s.id.Need == session.Exits && len(s.objects) == 0 &&
		!maps.Equal(s.watch.Exits[s.id.Round].NamespaceLabels, s.watch.Spec.Control.NamespaceLabels)
	order.Alone = order.Alone || s.isSituation() && s.calls[0].Verb == session.CreateControl && len(s.objects) == 0
	order.Beside, s.reserved = s.reserved, ""
	control, err := s.addControl(order)
	s.follower, s.needsCompany = &follower{control: control}, false
	return err
}

func (s *stage) createDecoys() error {
	var orders []fixture.Order
	for _, draft := range s.decoysOfRound() {
		orders = append(orders, fixture.Order{Draft: draft, Role: ledger.Decoy})
	}
	beside := s.watch.DecoysBeside()
	if len(beside) > 0 && s.id.Round == together {
		s.reserved = cmp.Or(s.reserved, s.factory.Tokens.Next())
		for _, draft := range beside {
			orders = append(orders, fixture.Order{Draft: draft, Role: ledger.Decoy, Beside: s.reserved})
		}
	}
	made := make([]*fixture.Object, len(orders))
	var group errgroup.Group
	for i, order := range orders {
		group.Go(func() (err error) {
			made[i], err = s.create(order)
			return err
		})
	}
	err := group.Wait()
	s.objects = append(s.objects, made...)
	return err
}

// bystanders are loaded once, for the first check that asks.
type bystanders struct {
	once    sync.Once
	objects []*fixture.Object
	err     error
}

func (b *bystanders) load(ctx context.Context, factory *fixture.Factory, check string) ([]*fixture.Object, error) {
	b.once.Do(func() { b.objects, b.err = factory.LoadBystanders(ctx, check) })
	return b.objects, b.err
}

// bystandersEdited is how many bystanders the spec gets to change. The rest only stand by.
const bystandersEdited = 3

func (s *stage) createBystanders() error {
	s.everyExcluded = true
	loaded, err := s.bystanders.load(s.ctx, s.factory, s.id.Check)
	for _, object := range loaded {
		if object.Is("pods") && len(s.objects) < bystandersEdited {
			s.objects = append(s.objects, object)
		}
	}
	return err
}

// createChildren plants them under one decoy for each clause, which keeps the fixture small.
func (s *stage) createChildren(decoys []*fixture.Object) error {
	control := s.watch.First
	for _, object := range s.objects {
		if object.Copy != nil && object.Role == ledger.Control {
			control = object
		}
	}
	for _, decoy := range decoys {
		if decoy.Copy == nil || !decoy.Draft.Plainest && len(decoys) > 1 {
			continue
		}
		children, err := s.watch.PlantChildren(s.ctx, decoy, control)
		if err != nil {
			return err
		}
		s.objects = append(s.objects, children...)
	}
	return nil
}

// changeWhileDown shows what the operator does for a new control and for an edit, and has both repeated while it is down.
func (s *stage) changeWhileDown() error {
	control, err := s.addControl(fixture.Order{})
	// The edit that it will miss must be among these, since each step from one value to the next may draw other work.
	rehearsals := max(2, s.watch.Editor.Cycle()+1)
	for edits := 0; err == nil && edits < rehearsals; edits++ {
		if err = s.catchUpWith(control); err == nil {
			_, err = s.factory.Edit(s.ctx, ledger.Rehearsal, control)
			s.edited = control
		}
	}
	if err == nil && s.holdsControlName() {
		err = s.catchUpWith(control)
	}
	if err == nil {
		s.agenda.add(item{occasion: whileDown, check: s.id.Check, watch: s.watch, control: control})
	}
	return err
}
