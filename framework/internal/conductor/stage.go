package conductor

import (
	"fmt"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/handsoff-e2e/handsoff/framework/internal/fixture"
	"github.com/handsoff-e2e/handsoff/framework/internal/history"
	"github.com/handsoff-e2e/handsoff/framework/internal/ledger"
	"github.com/handsoff-e2e/handsoff/framework/internal/profile"
	"github.com/handsoff-e2e/handsoff/framework/internal/report"
	"github.com/handsoff-e2e/handsoff/framework/internal/session"
)

// stage is the conductor's side of a framework.Stage. A phase has one too, with no check.
type stage struct {
	*run
	id  session.StageID
	kit *fixture.Kit
	// when names the phase in a message.
	when string

	// objects are known to the spec by their index.
	objects []*fixture.Object
	// witness is a control that was made after every other step.
	witness *fixture.Object
	// everyExcluded extends the evidence from the stage's own objects to all that the filter excludes.
	everyExcluded bool
	hasTurn       bool
	missing       string
	// busy is held for a call, as an interrupted spec may leave while its last one still runs.
	busy sync.Mutex
}

func (r *run) stage(id session.StageID) *stage {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.stages[id] == nil {
		r.stages[id] = &stage{run: r, id: id, kit: r.kits[id.Watch]}
	}
	return r.stages[id]
}

func (s *stage) do(call session.Call) (reply session.Reply, err error) {
	s.busy.Lock()
	defer s.busy.Unlock()
	if call.Verb == session.Leave {
		s.leave()
		return reply, nil
	}
	if err := s.takeTurn(); err != nil {
		return reply, err
	}
	given := make([]*fixture.Object, len(call.Objects))
	for i, number := range call.Objects {
		if number >= len(s.objects) {
			return reply, fmt.Errorf("object %d belongs to another stage", number)
		}
		given[i] = s.objects[number]
	}

	first := len(s.objects)
	if call.Verb == session.Seeded {
		first = 0
	}
	if err := s.act(call.Verb, given); err != nil {
		return reply, err
	}
	for number := first; number < len(s.objects); number++ {
		reply.Objects = append(reply.Objects, number)
	}
	if call.Verb == session.Settle {
		reply.Missing = s.missing
		reply.Findings = history.Read(s.journal, func(h *history.History) string { return report.FindingsOf(h, s.id.Check) })
	}
	return reply, nil
}

func (s *stage) act(verb session.Verb, given []*fixture.Object) error {
	switch verb {
	case session.Seeded:
		return nil
	case session.CatchUp:
		return s.catchUp()
	case session.Settle:
		return s.settle()
	case session.CreateControl:
		return s.createControl(ledger.Control)
	case session.CreateLargeControl:
		return s.createControl(ledger.LargeControl)
	}

	s.witness = nil
	switch verb {
	case session.CreateDecoys:
		return s.createDecoys()
	case session.CreateBystanders:
		return s.createBystanders()
	case session.CreateChildren:
		return s.createChildren(given)
	}
	return each(given, func(object *fixture.Object) error { return s.change(verb, object) })
}

func (s *stage) change(verb session.Verb, object *fixture.Object) error {
	switch verb {
	case session.Edit:
		_, err := s.maker.Edit(s.ctx, ledger.Edit, object)
		return err
	case session.Annotate:
		return s.maker.Annotate(s.ctx, object)
	case session.BeginDeleting:
		return s.maker.BeginDeleting(s.ctx, object)
	case session.Delete:
		return s.maker.Delete(s.ctx, object)
	}
	switch {
	case object.Copy == nil || object.Role == ledger.Decoy:
		return fmt.Errorf("%s is not a control", object.Path())
	case verb == session.EditRepeatedly:
		return s.editRepeatedly(object)
	case verb == session.AwaitNeighbours:
		s.awaitNeighbours(object)
		return nil
	case verb == session.Unmatch && s.id.Need == session.Exits:
		return s.kit.Unmatch(s.ctx, object, s.kit.Exits[s.id.Round])
	}
	return fmt.Errorf("the check does not declare what %q needs", verb)
}

// each acts on all the items at once.
func each[T any](items []T, act func(T) error) error {
	var group errgroup.Group
	for _, item := range items {
		group.Go(func() error { return act(item) })
	}
	return group.Wait()
}

func (s *stage) create(order fixture.Order) (*fixture.Object, error) {
	order.Check = s.id.Check
	if order.Draft.Fixed() {
		return s.createInSlot(order)
	}
	return s.kit.Create(s.ctx, order)
}

func (s *stage) createControl(role ledger.Role) (err error) {
	if role == ledger.LargeControl && s.kit.Large == nil {
		return fmt.Errorf("the check does not declare that it needs a large input")
	}
	// A control may leave the filter by its namespace's labels, and must take no other along.
	alone := s.id.Need == session.Exits && len(s.objects) == 0
	if s.witness, err = s.create(fixture.Order{Draft: s.kit.Watch.Control, Role: role, Alone: alone}); err == nil {
		s.objects = append(s.objects, s.witness)
	}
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

	made := make([]*fixture.Object, len(drafts))
	var group errgroup.Group
	for i, draft := range drafts {
		group.Go(func() (err error) {
			made[i], err = s.create(fixture.Order{Draft: draft, Role: ledger.Decoy})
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
