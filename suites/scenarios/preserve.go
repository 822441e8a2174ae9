package scenarios

import (
	"context"
	"slices"

	"github.com/handsoff-e2e/handsoff/internal/judge/deep"
	"github.com/handsoff-e2e/handsoff/internal/ledger"
	"github.com/handsoff-e2e/handsoff/internal/ledger/history"
	"github.com/handsoff-e2e/handsoff/internal/record/recorder"
	"github.com/handsoff-e2e/handsoff/internal/run/fixture"
	"github.com/handsoff-e2e/handsoff/internal/run/rounds"
)

var preserve = []rounds.Scenario{
	{ID: "preserve/metadata", Says: "another writer's annotations, labels and finalizers survive, on objects and on children", Run: foreignMarks},
	{ID: "preserve/fields", Says: "fields that the operator does not know survive its writes", Run: unknownFields},
	{ID: "preserve/race", Says: "what another writer sets between the operator's read and its write survives", Run: contestedWrites},
}

// Both the update for an edit and the cleanup for a deletion may drop them.
func foreignMarks(s *rounds.Stage) {
	needsWrites(s)
	control := workingControl(s, fixture.Order{})
	plantMarks(s, control)
	s.Edit(control)
	s.Settle()
	s.Must(s.Factory.BeginDeleting(s.Ctx, control))
	s.KeepUntil(rounds.AfterWindow)
}

// An update from a typed client that is older than the object's schema drops them.
func unknownFields(s *rounds.Stage) {
	needsWrites(s)
	control := workingControl(s, fixture.Order{})
	s.Each(contestable(s, control), func(ctx context.Context, member *fixture.Object) error {
		isChild := member != control && !slices.Contains(control.Companions, member)
		return s.Watch.PlantUnknownFields(ctx, member, isChild)
	})
	s.Edit(control)
	s.Settle()
}

// interposals is how often the other writer gets in first on one object in one round. Each time draws another pass.
const interposals = 3

// A write may replace a list or a map, with no resourceVersion to guard it.
func contestedWrites(s *rounds.Stage) {
	needsWrites(s)
	type attempt struct {
		target ledger.Ref
		round  *history.Round
	}
	counts := map[attempt]int{}
	getInFirst := func(request ledger.Request) (recorder.Fault, error) { //nolint:unparam // It is a Disturber.
		getsIn := rounds.Read(s, func(h *history.History) bool {
			target, now := h.Object(request.Object), attempt{request.Object, h.OpenRound()}
			// Of the subresources, only a pod's status can change its metadata. The retry of a refused write gets through.
			canLose := deep.CanConflict(request.Verb) && (request.Subresource == "" || target.Is("pods"))
			retries := len(target.Writes) > 0 && !target.Writes[len(target.Writes)-1].Response.OK()
			if !canLose || retries || !isContestable(h, target) {
				return false
			}
			counts[now]++
			return counts[now] <= interposals
		})
		if !getsIn {
			return recorder.Fault{}, nil
		}
		return recorder.Fault{}, s.StepFirst(request.Object, func(ctx context.Context, target *fixture.Object) error {
			return s.Factory.PlantMarks(ctx, ledger.Interpose, target)
		})
	}
	control := workingControl(s, fixture.Order{Announce: func(control *fixture.Object) { s.DisturbWrites(control.Token, getInFirst) }})
	s.Edit(control)
	s.Settle()
	s.Undisturb()
	// The restart shows a change that was lost to a conflict.
	s.KeepUntil(rounds.Ending)
}

func plantMarks(s *rounds.Stage, control *fixture.Object) {
	s.Each(contestable(s, control), func(ctx context.Context, member *fixture.Object) error {
		return s.Factory.PlantMarks(ctx, ledger.Plant, member)
	})
}

// maxContested keeps the fixture small for an operator that makes dozens of children.
const maxContested = 30

// contestable lists a control, its companions, and those of its children on which another writer may have fields.
func contestable(s *rounds.Stage, control *fixture.Object) []*fixture.Object {
	children := s.Members(control, func(h *history.History, member *history.Object) bool {
		return member.Part == "" && !member.Shared && isContestable(h, member)
	})
	members := append([]*fixture.Object{control}, control.Companions...)
	for _, child := range children[:min(len(children), maxContested)] {
		members = append(members, s.Find(child))
	}
	return members
}

func isContestable(h *history.History, object *history.Object) bool {
	return object.Part == ledger.Self || object.Part == ledger.Companion || rounds.IsChild(h, object) && !h.FullyOwns(object)
}
