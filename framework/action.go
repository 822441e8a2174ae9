package framework

import (
	"context"

	"github.com/handsoff-e2e/handsoff/internal/action"
	"github.com/handsoff-e2e/handsoff/internal/run/session"
)

// Do is for handsoff's own checks: its actions are internal, and no part of the API. It returns the objects that it made, if any.
func (s *Stage) Do(ctx context.Context, what action.Action, with ...Objects) Objects {
	var all Objects
	for _, objects := range with {
		all.numbers = append(all.numbers, objects.numbers...)
	}
	return s.make(ctx, actionVerbs[what], all)
}

var actionVerbs = map[action.Action]session.Verb{
	action.ChurnRelated:            session.ChurnRelated,
	action.ChurnMetadata:           session.ChurnMetadata,
	action.Resync:                  session.Resync,
	action.ChangeUnrelated:         session.ChangeUnrelated,
	action.CreateCollidingControls: session.CreateCollidingControls,
	action.Dismiss:                 session.Dismiss,
	action.CreateNamesakes:         session.CreateNamesakes,
	action.CreateSibling:           session.CreateSibling,
	action.Autoscale:               session.Autoscale,
	action.RolloutRestart:          session.RolloutRestart,
	action.CreateInjectedControl:   session.CreateInjectedControl,
	action.CreateStarvedControls:   session.CreateStarvedControls,
	action.DeleteCompanions:        session.DeleteCompanions,
	action.DeleteNamespace:         session.DeleteNamespace,
}

var internalNeeds = map[Need]session.Need{
	action.NeedsEarlierRelease:     session.EarlierRelease,
	action.NeedsSeveralControls:    session.SeveralControls,
	action.NeedsChildren:           session.Children,
	action.NeedsNamespacedChildren: session.NamespacedChildren,
	action.NeedsPods:               session.Pods,
	action.NeedsWorkloads:          session.Workloads,
	action.NeedsAutoscaler:         session.Autoscaler,
	action.NeedsCompanions:         session.Companions,
	action.NeedsOwnNamespace:       session.OwnNamespace,
}
