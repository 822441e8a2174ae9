package runner

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/handsoff-e2e/handsoff/framework/internal/judge/evidence"

	"github.com/handsoff-e2e/handsoff/framework/internal/cluster/kube"
	"github.com/handsoff-e2e/handsoff/framework/internal/ledger"
	"github.com/handsoff-e2e/handsoff/framework/internal/ledger/history"
	"github.com/handsoff-e2e/handsoff/framework/internal/profile"
	"github.com/handsoff-e2e/handsoff/framework/internal/run/fixture"
)

// slots hands out the names that a filter fixes, which only one copy can have at a time.
type slots struct {
	// turn is held by the stage that may use them.
	turn    chan struct{}
	mu      *sync.Mutex
	tenants map[ledger.Ref]*fixture.Object
}

func newSlots() slots {
	return slots{turn: make(chan struct{}, 1), mu: &sync.Mutex{}, tenants: map[ledger.Ref]*fixture.Object{}}
}

func (s *stage) takeTurn() error {
	if s.hasTurn || !s.kit.Watch.Control.Fixed() && !slices.ContainsFunc(s.kit.Decoys, profile.Draft.Fixed) {
		return nil
	}
	select {
	case s.slots.turn <- struct{}{}:
		s.hasTurn = true
		return nil
	case <-s.ctx.Done():
		return context.Cause(s.ctx)
	}
}

func (s *stage) leave() {
	for _, undo := range s.undo {
		undo()
	}
	s.undo = nil
	if s.hasTurn {
		s.hasTurn = false
		<-s.slots.turn
	}
}

// occupiesControlSlot reports whether a new control would displace one of the stage's objects.
func (s *stage) occupiesControlSlot() bool {
	s.slots.mu.Lock()
	defer s.slots.mu.Unlock()
	return s.kit.Watch.Control.Fixed() && slices.Contains(s.objects, s.slots.tenants[s.kit.First.Ref])
}

func (s *stage) createInSlot(order fixture.Order) (*fixture.Object, error) {
	s.slots.mu.Lock()
	defer s.slots.mu.Unlock()
	slot := kube.Ref(s.kit.Resource, order.Draft.Object)
	if tenant := s.slots.tenants[slot]; tenant != nil {
		if err := s.evict(tenant); err != nil {
			return nil, err
		}
	}
	made, err := s.kit.Create(s.ctx, order)
	s.slots.tenants[slot] = made
	return made, err
}

// evict leaves time before and after the deletion, so that no write for one tenant is charged to the next.
func (s *stage) evict(tenant *fixture.Object) error {
	running, window := s.operatorHasRun(), s.limits().Window
	onlyTenant := func(h *history.History) []*history.Object { return []*history.Object{h.Object(tenant.Ref)} }
	if running && (tenant.Excluded || tenant.Role == ledger.LargeControl) {
		s.reach(onlyTenant)
		// It cannot stay for the run's windows, so the plainest get one of their own.
		if tenant.Role != ledger.Decoy || tenant.Draft.Plainest {
			s.within(window, func(*history.History, time.Duration) string { return stillOpen })
		}
	}
	if c := history.Read(s.journal, func(h *history.History) *history.Copy {
		if c := h.Copy(tenant.Token); evidence.HasDeadline(h, c) {
			return c
		}
		return nil
	}); c != nil && !s.hopeless() {
		s.awaitCleanup([]*history.Copy{c})
		if err := context.Cause(s.ctx); err != nil {
			// The wait was cut short, so the operator has not had its time.
			return err
		}
		s.maker.Mark(ledger.Due, tenant)
	}
	leaving := append([]*fixture.Object{tenant}, tenant.Companions...)
	gone := func(h *history.History, _ time.Duration) string {
		for _, object := range leaving {
			if known := h.Object(object.Ref); known.Latest() == nil || known.Exists() {
				return object.Kind.Kind + " " + object.Path() + " did not go when it was deleted"
			}
		}
		return ""
	}

	if err := each(leaving, func(object *fixture.Object) error { return s.maker.Delete(s.ctx, object) }); err != nil {
		return err
	}
	if !running || s.within(window, gone) != "" {
		if err := each(leaving, func(object *fixture.Object) error { return s.maker.Purge(s.ctx, object) }); err != nil {
			return err
		}
		ctx, cancel := context.WithTimeout(s.ctx, s.limits().Timeout)
		defer cancel()
		s.journal.Await(ctx, gone)
	}
	if running {
		s.reach(onlyTenant)
		s.awaitCalm(s.pace.calm(window), tenant)
	}
	return nil
}
