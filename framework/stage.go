package framework

import (
	"context"

	"github.com/handsoff-e2e/handsoff/internal/run/session"
)

// Stage is a check's hold on one watch. Its methods return no errors: after the
// first failure they do nothing, and Settle reports it.
type Stage struct {
	client *session.Client
	id     session.StageID
	err    error
	// objected says that Settle returned an Outcome that no matcher accepts.
	objected bool
}

// Objects are some of the objects that a Stage made.
type Objects struct {
	numbers []int
}

func (s *Stage) do(ctx context.Context, verb session.Verb, objects Objects) session.Reply {
	return s.send(ctx, session.Call{Verb: verb, Objects: objects.numbers})
}

func (s *Stage) send(ctx context.Context, call session.Call) (reply session.Reply) {
	if call.Stage = s.id; s.err == nil {
		reply, s.err = s.client.Do(ctx, call)
	}
	return reply
}

func (s *Stage) make(ctx context.Context, verb session.Verb, from Objects) Objects {
	return Objects{s.do(ctx, verb, from).Objects}
}

// CreateDecoys makes copies of the sample that narrowly fail the filter, with their companions.
func (s *Stage) CreateDecoys(ctx context.Context) Objects {
	return s.make(ctx, session.CreateDecoys, Objects{})
}

// CreateControl makes a copy of the sample that passes the filter.
func (s *Stage) CreateControl(ctx context.Context) Objects {
	return s.make(ctx, session.CreateControl, Objects{})
}

// CreateLargeControl makes a control that is legal, but too large to be copied into an annotation.
func (s *Stage) CreateLargeControl(ctx context.Context) Objects {
	return s.make(ctx, session.CreateLargeControl, Objects{})
}

// CreateMarkedControl makes a control whose Secrets hold a marker, which is then looked for in every write and in the log.
func (s *Stage) CreateMarkedControl(ctx context.Context) Objects {
	return s.make(ctx, session.CreateMarkedControl, Objects{})
}

// CreateContestedControl makes a control for which another writer adds its marks just ahead of each of the operator's writes.
func (s *Stage) CreateContestedControl(ctx context.Context) Objects {
	return s.make(ctx, session.CreateContestedControl, Objects{})
}

// CreateBystanders loads the generated population and the profile's dumps, and returns a few of the pods.
func (s *Stage) CreateBystanders(ctx context.Context) Objects {
	return s.make(ctx, session.CreateBystanders, Objects{})
}

// CreateChildren makes objects that the decoys own, of the kinds that the operator watches or made for a control.
func (s *Stage) CreateChildren(ctx context.Context, decoys Objects) Objects {
	return s.make(ctx, session.CreateChildren, decoys)
}

// Seeded returns what the check's Seed made.
func (s *Stage) Seeded(ctx context.Context) Objects { return s.make(ctx, session.Seeded, Objects{}) }

// Edit changes the field that the watch names under `change`. It annotates what is not a copy.
func (s *Stage) Edit(ctx context.Context, objects Objects) { s.do(ctx, session.Edit, objects) }

// EditRepeatedly makes limits.edits edits of one length, each after the reaction to the one before.
func (s *Stage) EditRepeatedly(ctx context.Context, control Objects) {
	s.do(ctx, session.EditRepeatedly, control)
}

// Annotate changes nothing but metadata.
func (s *Stage) Annotate(ctx context.Context, objects Objects) { s.do(ctx, session.Annotate, objects) }

// PlantMarks has another writer put an annotation, a label and a finalizer on a control, its companions and its children.
func (s *Stage) PlantMarks(ctx context.Context, control Objects) {
	s.do(ctx, session.PlantMarks, control)
}

// PlantUnknownFields is PlantMarks for fields that an older client would not know.
func (s *Stage) PlantUnknownFields(ctx context.Context, control Objects) {
	s.do(ctx, session.PlantUnknownFields, control)
}

// Unmatch changes a control so that it fails the filter.
func (s *Stage) Unmatch(ctx context.Context, control Objects) { s.do(ctx, session.Unmatch, control) }

// BeginDeleting deletes objects, but holds them with a finalizer until Delete.
func (s *Stage) BeginDeleting(ctx context.Context, objects Objects) {
	s.do(ctx, session.BeginDeleting, objects)
}

// Delete deletes objects.
func (s *Stage) Delete(ctx context.Context, objects Objects) { s.do(ctx, session.Delete, objects) }

// AwaitNeighbours gives each neighbour the time to write to the control.
func (s *Stage) AwaitNeighbours(ctx context.Context, control Objects) {
	s.do(ctx, session.AwaitNeighbours, control)
}

// CatchUp waits until the operator has dealt with the steps so far, so that it cannot merge them with the next.
func (s *Stage) CatchUp(ctx context.Context) { s.do(ctx, session.CatchUp, Objects{}) }

// Settle waits for the evidence that a pass needs: the operator was sent the excluded
// objects, has handled a control that came after them, and has come to rest.
func (s *Stage) Settle(ctx context.Context) Outcome {
	reply := s.do(ctx, session.Settle, Objects{})
	outcome := Outcome{stage: s, findings: reply.Findings, missing: reply.Missing, err: s.err}
	s.objected = s.objected || outcome.objection() != ""
	return outcome
}
