package runner

import (
	"cmp"
	"errors"
	"maps"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/handsoff-e2e/handsoff/framework/internal/ledger"
	"github.com/handsoff-e2e/handsoff/framework/internal/ledger/history"
	"github.com/handsoff-e2e/handsoff/framework/internal/profile"
	"github.com/handsoff-e2e/handsoff/framework/internal/run/fixture"
	"github.com/handsoff-e2e/handsoff/framework/internal/run/session"
)

func (s *stage) create(order fixture.Order) (*fixture.Object, error) {
	order.Check = s.id.Check
	if order.Draft.Fixed() {
		return s.createInSlot(order)
	}
	return s.kit.Create(s.ctx, order)
}

// createLargeControl makes no witness, since an operator may rightly reject the input without a write.
func (s *stage) createLargeControl() error {
	if s.kit.Large == nil {
		return errors.New("the check does not declare that it needs a large input")
	}
	_, err := s.createSubject(fixture.Order{Role: ledger.LargeControl})
	return err
}

// createMarkedControl makes no witness either, since an operator may reject a Secret that has been tampered with.
func (s *stage) createMarkedControl() error {
	if !s.kit.HasSecrets() {
		return errors.New("the check does not declare that it needs Secrets")
	}
	_, err := s.createSubject(fixture.Order{Marked: true})
	return err
}

// createSubject makes a control that is no witness.
func (s *stage) createSubject(order fixture.Order) (*fixture.Object, error) {
	order.Draft, order.Role = s.kit.Watch.Control, cmp.Or(order.Role, ledger.Control)
	control, err := s.create(order)
	if err == nil {
		s.objects = append(s.objects, control)
	}
	return control, err
}

func (s *stage) createControl(order fixture.Order) (err error) {
	// A control may leave the filter by its namespace's labels, and must take no other along.
	order.Alone = s.id.Need == session.Exits && len(s.objects) == 0 &&
		!maps.Equal(s.kit.Exits[s.id.Round].NamespaceLabels, s.kit.Watch.Control.NamespaceLabels)
	order.Beside, s.reserved = s.reserved, ""
	s.witness, err = s.createSubject(order)
	return err
}

func (s *stage) createDecoys() error {
	var drafts []profile.Draft
	for i, decoy := range s.kit.Decoys {
		if s.id.Need == session.Decoys && s.id.Round == i || s.id.Round == together && !decoy.Fixed() {
			drafts = append(drafts, decoy)
		}
	}
	if i := slices.IndexFunc(s.kit.Decoys, profile.Draft.Fixed); i >= 0 && s.id.Need == session.LastingDecoys {
		// Before the start a name is free for one decoy. After it, controls need the name back.
		if !s.operatorHasRun() {
			drafts = append(drafts, s.kit.Decoys[i])
		}
		s.journal.Remark(s.id.Check, ledger.Note, "decoys with a fixed name cannot stay, so the other checks try them")
	}

	var orders []fixture.Order
	for _, draft := range drafts {
		orders = append(orders, fixture.Order{Draft: draft, Role: ledger.Decoy})
	}
	if beside := s.kit.DecoysBeside(); len(beside) > 0 && s.id.Round == together {
		s.reserved = cmp.Or(s.reserved, s.kit.Tokens.Next())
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

func (r *run) operatorHasRun() bool {
	return history.Read(r.journal, func(h *history.History) bool { return len(h.Processes) > 0 })
}

// bystandersEdited is how many bystanders the spec gets to change. The rest only stand by.
const bystandersEdited = 3

func (s *stage) createBystanders() error {
	s.everyExcluded = true
	loaded, err := s.bystanders()
	for _, object := range loaded {
		if object.Is("pods") && len(s.objects) < bystandersEdited {
			s.objects = append(s.objects, object)
		}
	}
	return err
}

// createChildren plants them under one decoy for each clause, which keeps the fixture small.
func (s *stage) createChildren(decoys []*fixture.Object) error {
	control := s.kit.First
	for _, object := range s.objects {
		if object.Copy != nil && object.Role == ledger.Control {
			control = object
		}
	}
	for _, decoy := range decoys {
		if decoy.Copy == nil || !decoy.Draft.Plainest && len(decoys) > 1 {
			continue
		}
		children, err := s.kit.PlantChildren(s.ctx, decoy, control)
		if err != nil {
			return err
		}
		s.objects = append(s.objects, children...)
	}
	return nil
}
