package runner

import (
	"context"
	"fmt"
	"sync"

	"github.com/handsoff-e2e/handsoff/internal/base/concurrently"
	"github.com/handsoff-e2e/handsoff/internal/ledger"
	"github.com/handsoff-e2e/handsoff/internal/ledger/history"
	"github.com/handsoff-e2e/handsoff/internal/run/environment"
	"github.com/handsoff-e2e/handsoff/internal/run/fixture"
	"github.com/handsoff-e2e/handsoff/internal/run/session"
)

// stage is the runner's side of a framework.Stage. A phase has one too, with no check.
type stage struct {
	id    session.StageID
	watch *fixture.Watch
	// when names the phase in a message.
	when string

	// These are shared by all stages.
	ctx        context.Context
	env        *environment.Environment
	journal    *history.Journal
	factory    *fixture.Factory
	wait       *waiter
	reviewer   *reviewer
	names      *fixedNames
	agenda     *agenda
	disturbers *disturbers
	bystanders *bystanders
	// These are the watch's. usual is set before any check acts.
	usual     *usualWork
	followers *sharedFollowers

	// objects are known to the spec by their index.
	objects []*fixture.Object
	// follower is nil once a step has come after it. edited is the control that the last step was an edit of.
	follower *follower
	edited   *fixture.Object
	// needsCompany says that no control has come to stand beside the stage's excluded objects, as an operator may list their namespace for one.
	needsCompany bool
	// reserved is the token of a namespace in which decoys wait for the next control.
	reserved string
	// everyExcluded extends the evidence from the stage's own objects to all that the filter excludes.
	everyExcluded bool
	// beforeRehearsal says that an edit may still break a control, so that none is held to its working state.
	beforeRehearsal bool
	// faulted is the token of a control that meets an injected fault. Where that ends up is for the deep rule to judge.
	faulted string
	// screening leaves it to the caller what missing evidence means for the run.
	screening bool
	// skipped says that the check does not apply to the watch.
	skipped bool
	hasTurn bool
	missing string
	// calls are kept for a second showing.
	calls []session.Call
	// isReplay says that this is one, whose findings must be on controls of its own.
	isReplay bool
	// undo lifts the stage's disturbers when it leaves.
	undo []func()
	// busy is held for a call, as an interrupted spec may leave while its last one still runs.
	busy sync.Mutex
}

func (s *stage) do(call session.Call) (reply session.Reply, err error) {
	s.busy.Lock()
	defer s.busy.Unlock()
	s.calls = append(s.calls, call)
	if call.Verb == session.Leave {
		s.leave()
		return reply, nil
	}
	if len(s.calls) == 1 {
		if reason := s.unmetNeed(); reason != "" {
			s.doesNotApply("%s", reason)
		}
	}
	if s.skipped {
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
	if err := s.act(call, given); err != nil {
		return reply, err
	}
	for number := first; number < len(s.objects); number++ {
		reply.Objects = append(reply.Objects, number)
	}
	if call.Verb == session.Settle {
		reply.Missing = s.missing
		reply.Findings = s.reviewer.findingsOf(s.id.Check)
	}
	return reply, nil
}

func (s *stage) act(call session.Call, given []*fixture.Object) error {
	verb := call.Verb
	switch verb {
	case session.Seeded:
		return nil
	case session.CatchUp:
		return s.catchUp()
	case session.Settle:
		return s.settle()
	case session.CreateControl:
		return s.createControl(fixture.Order{})
	case session.CreateContestedControl:
		return s.createControl(fixture.Order{Announce: s.contest})
	case session.Inject:
		s.agenda.add(item{occasion: inDeepPhase, check: s.id.Check, watch: s.watch, faults: call.Faults})
		return nil
	case session.EditWhenIdle, session.EditSlowlyWhenIdle:
		when := whenIdle
		if verb == session.EditSlowlyWhenIdle {
			when = whenIdleSlowly
		}
		for _, control := range given {
			if control.Copy == nil || control.Excluded {
				return fmt.Errorf("%s is not a control", control.Path())
			}
			s.agenda.add(item{occasion: when, check: s.id.Check, watch: s.watch, control: control})
		}
		return nil
	}

	s.follower, s.edited = nil, nil
	if len(given) == 1 && (verb == session.Edit || verb == session.EditRepeatedly) {
		defer func() { s.edited = given[0] }()
	}
	s.needsCompany = s.needsCompany || verb == session.CreateDecoys || verb == session.Unmatch
	switch verb {
	case session.CreateDecoys:
		return s.createDecoys()
	case session.CreateLargeControl:
		return s.createLargeControl()
	case session.CreateMarkedControl:
		return s.createMarkedControl()
	case session.ChangeWhileDown:
		return s.changeWhileDown()
	case session.CreateBystanders:
		return s.createBystanders()
	case session.CreateChildren:
		return s.createChildren(given)
	case session.CreateCollidingControls:
		return s.createCollidingControls()
	case session.CreateNamesakes:
		return inOrder(given, s.createNamesakes)
	case session.CreateSibling:
		return inOrder(given, s.createSibling)
	case session.CreateInjectedControl:
		return s.createInjectedControl()
	case session.CreateStarvedControls:
		return s.createStarvedControls()
	}
	return concurrently.Each(given, func(object *fixture.Object) error { return s.change(verb, object) })
}

func (s *stage) change(verb session.Verb, object *fixture.Object) error {
	switch verb {
	case session.Edit:
		_, err := s.factory.Edit(s.ctx, ledger.Edit, object)
		return err
	case session.Annotate:
		return s.factory.Annotate(s.ctx, object)
	case session.BeginDeleting:
		return s.factory.BeginDeleting(s.ctx, object)
	case session.Delete:
		return s.factory.Delete(s.ctx, object)
	}
	switch {
	case object.Copy == nil || object.Role == ledger.Decoy:
		return fmt.Errorf("%s is not a control", object.Path())
	case befalls[verb] != nil:
		return befalls[verb](s, object)
	case verb == session.EditRepeatedly:
		return s.editRepeatedly(object)
	case verb == session.PlantMarks:
		return s.eachMember(object, func(member *fixture.Object, _ bool) error {
			return s.factory.PlantMarks(s.ctx, ledger.Plant, member)
		})
	case verb == session.PlantUnknownFields:
		return s.eachMember(object, func(member *fixture.Object, isChild bool) error {
			return s.watch.PlantUnknownFields(s.ctx, member, isChild)
		})
	case verb == session.AwaitNeighbours:
		s.awaitNeighbours(object)
		return nil
	case verb == session.Unmatch && s.id.Need == session.Exits:
		return s.watch.Unmatch(s.ctx, object, s.watch.Exits[s.id.Round])
	}
	return fmt.Errorf("the check does not declare what %q needs", verb)
}

// disturb puts a disturber in force until the stage leaves.
func (s *stage) disturb(d disturber) { s.undo = append(s.undo, s.disturbers.add(d)) }

func (s *stage) leave() {
	for _, undo := range s.undo {
		undo()
	}
	s.undo = nil
	s.endTurn()
}

// abortOn ends the run for an error in a disturber, whose caller is the operator.
func (s *stage) abortOn(err error) error {
	if err != nil {
		s.env.Host.Fail(err)
	}
	return err
}

// inOrder replaces concurrently.Each for an action that adds to the stage's objects.
func inOrder[T any](items []T, act func(T) error) error {
	for _, item := range items {
		if err := act(item); err != nil {
			return err
		}
	}
	return nil
}
