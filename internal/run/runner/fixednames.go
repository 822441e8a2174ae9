package runner

import (
	"context"
	"slices"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/handsoff-e2e/handsoff/internal/base/concurrently"
	"github.com/handsoff-e2e/handsoff/internal/cluster/kube"
	"github.com/handsoff-e2e/handsoff/internal/judge/evidence"
	"github.com/handsoff-e2e/handsoff/internal/ledger"
	"github.com/handsoff-e2e/handsoff/internal/ledger/history"
	"github.com/handsoff-e2e/handsoff/internal/profile"
	"github.com/handsoff-e2e/handsoff/internal/run/fixture"
	"github.com/handsoff-e2e/handsoff/internal/run/session"
)

// This file holds what differs when a filter fixes a name, which only one copy can have at a time.

// fixedNames hands out those names.
type fixedNames struct {
	// turn is held by the stage that may use them.
	turn chan struct{}

	mu      sync.Mutex
	holders map[ledger.Ref]*fixture.Object
}

func newFixedNames() *fixedNames {
	return &fixedNames{turn: make(chan struct{}, 1), holders: map[ledger.Ref]*fixture.Object{}}
}

func (n *fixedNames) holderOf(name ledger.Ref) *fixture.Object {
	n.mu.Lock()
	defer n.mu.Unlock()
	return n.holders[name]
}

// successorOf returns the control itself, or under a fixed name the one that has it now. That is nil if it is a decoy.
func (n *fixedNames) successorOf(control *fixture.Object) *fixture.Object {
	if !control.Draft.Fixed() {
		return control
	}
	if holder := n.holderOf(control.Ref); !holder.Excluded {
		return holder
	}
	return nil
}

const namespaceKeepsItsName = needsControllerManager + "a Namespace with a fixed name cannot be deleted and made again"

// keepsItsName reports whether a copy would stay Terminating, under a name that the next copy needs.
func (p *planner) keepsItsName(draft profile.Draft) bool {
	isNamespace := draft.Object.GroupVersionKind().GroupKind() == schema.GroupKind{Kind: "Namespace"}
	return p.noControllerManager && isNamespace && draft.Fixed()
}

// requireReusableControls ends a run that could make only one control of a watch.
func (p *planner) requireReusableControls() error {
	if !slices.ContainsFunc(p.profile.Watches, func(watch profile.Watch) bool { return p.keepsItsName(watch.Control) }) {
		return nil
	}
	for _, check := range p.checks {
		p.journal.Remark(check.ID, ledger.Skipped, namespaceKeepsItsName)
	}
	return inconclusiveError("every check was skipped, as " + namespaceKeepsItsName)
}

func (all *stages) hasFixedControl() bool {
	return slices.ContainsFunc(all.watches, func(watch *fixture.Watch) bool { return watch.Spec.Control.Fixed() })
}

// linger gives a new process a window with the controls that have a fixed name, which the next evidence will displace.
func (all *stages) linger() error {
	for _, watch := range all.watches {
		if watch.Spec.Control.Fixed() {
			all.wait.within(all.env.Profile.Policy.Pace(watch.Index).Timeout, func(h *history.History, _ time.Duration) string {
				return evidence.Sees(h, h.Object(watch.First.Ref))
			})
		}
	}
	all.wait.rest(all.wait.window())
	return nil
}

func (s *stage) takeTurn() error {
	needsTurn := s.watch.Spec.Control.Fixed() || slices.ContainsFunc(s.watch.Decoys, profile.Draft.Fixed)
	if s.hasTurn || !needsTurn {
		return nil
	}
	select {
	case s.names.turn <- struct{}{}:
		s.hasTurn = true
		return nil
	case <-s.ctx.Done():
		return context.Cause(s.ctx)
	}
}

func (s *stage) endTurn() {
	if s.hasTurn {
		s.hasTurn = false
		<-s.names.turn
	}
}

// holdsControlName reports whether a new control would displace one of the stage's objects.
func (s *stage) holdsControlName() bool {
	return s.watch.Spec.Control.Fixed() && slices.Contains(s.objects, s.names.holderOf(s.watch.First.Ref))
}

// decoysOfRound lists the decoys that the stage is to make. Each one with a fixed name has a round to itself.
func (s *stage) decoysOfRound() (drafts []profile.Draft) {
	for i, decoy := range s.watch.Decoys {
		if s.id.Need == session.Decoys && s.id.Round == i || s.id.Round == together && !decoy.Fixed() {
			drafts = append(drafts, decoy)
		}
	}
	firstFixed := slices.IndexFunc(s.watch.Decoys, profile.Draft.Fixed)
	if firstFixed >= 0 && s.id.Need == session.LastingDecoys {
		// Before the start a name is free for one decoy. After it, controls need the name back.
		if !s.operatorHasRun() {
			drafts = append(drafts, s.watch.Decoys[firstFixed])
		}
		s.journal.Remark(s.id.Check, ledger.Note, "decoys with a fixed name cannot stay, so the other checks try them")
	}
	return drafts
}

func (s *stage) operatorHasRun() bool {
	return history.Read(s.journal, func(h *history.History) bool { return len(h.Processes) > 0 })
}

// catchUpByTime is for a stage that no control can follow without taking the name. Decoys get their window when they leave.
func (s *stage) catchUpByTime() {
	period := s.calmPeriod()
	if s.id.Need == session.Exits || s.id.Need == session.LargeInput {
		period = s.limits().Window
	}
	s.reach(s.excluded)
	s.awaitCalm(period, s.objects...)
	s.markCaughtUp()
}

// reachDisplaced accounts for what holds the control's name, which is gone once a control is there.
func (s *stage) reachDisplaced() evidence.Reach {
	if !s.holdsControlName() {
		return evidence.Reach{}
	}
	return s.reach(func(h *history.History) []*history.Object {
		return slices.DeleteFunc(s.excluded(h), func(object *history.Object) bool { return object.Ref != s.watch.First.Ref })
	})
}

func (s *stage) createUnderFixedName(order fixture.Order) (*fixture.Object, error) {
	s.names.mu.Lock()
	defer s.names.mu.Unlock()
	name := kube.Ref(s.watch.Resource, order.Draft.Object)
	if holder := s.names.holders[name]; holder != nil {
		if err := s.evict(holder); err != nil {
			return nil, err
		}
	}
	made, err := s.watch.Create(s.ctx, order)
	s.names.holders[name] = made
	return made, err
}

// evict leaves time before and after the deletion, so that no write for one holder of a name is charged to the next.
func (s *stage) evict(holder *fixture.Object) error {
	running := s.operatorHasRun()
	onlyHolder := func(h *history.History) []*history.Object { return []*history.Object{h.Object(holder.Ref)} }
	if running && (holder.Excluded || holder.Role == ledger.LargeControl) {
		s.reach(onlyHolder)
		// It cannot stay for the run's windows, so the plainest get one of their own.
		if holder.Role != ledger.Decoy || holder.Draft.Plainest {
			s.wait.within(s.limits().Window, func(*history.History, time.Duration) string { return stillOpen })
		}
	}
	if err := s.awaitDeadline(holder); err != nil {
		return err
	}
	if err := s.remove(holder, running); err != nil {
		return err
	}
	if running {
		s.reach(onlyHolder)
		s.awaitCalm(s.calmPeriod(), holder)
	}
	return nil
}

// awaitDeadline is markDue for a control that cannot stay until the restart is over.
func (s *stage) awaitDeadline(holder *fixture.Object) error {
	var control *history.Copy
	hasDeadline := history.Read(s.journal, func(h *history.History) bool {
		control = h.Copy(holder.Token)
		return evidence.HasDeadline(h, control)
	})
	if !hasDeadline || s.wait.hopeless() {
		return nil
	}
	s.wait.awaitCleanup([]*history.Copy{control})
	if err := context.Cause(s.ctx); err != nil {
		// The wait was cut short, so the operator has not had its time.
		return err
	}
	s.factory.Mark(ledger.Due, holder)
	return nil
}

// remove deletes a copy and its companions. A running operator gets a window to remove its finalizers.
func (s *stage) remove(holder *fixture.Object, running bool) error {
	leaving := append([]*fixture.Object{holder}, holder.Companions...)
	gone := func(h *history.History, _ time.Duration) string {
		for _, object := range leaving {
			if known := h.Object(object.Ref); known.Latest() == nil || known.Exists() {
				return object.Kind.Kind + " " + object.Path() + " did not go when it was deleted"
			}
		}
		return ""
	}
	if err := concurrently.Each(leaving, func(object *fixture.Object) error { return s.factory.Delete(s.ctx, object) }); err != nil {
		return err
	}
	if running && s.wait.within(s.limits().Window, gone) == "" {
		return nil
	}
	if err := concurrently.Each(leaving, func(object *fixture.Object) error { return s.factory.Purge(s.ctx, object) }); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(s.ctx, s.limits().Timeout)
	defer cancel()
	s.journal.Await(ctx, gone)
	return nil
}
