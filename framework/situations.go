package framework

import (
	"context"

	"github.com/handsoff-e2e/handsoff/framework/internal/run/session"
)

// The methods in this file bring about what production does to an operator. A control that meets one
// of these situations is no longer held to its working state.

// CreateCollidingControls makes controls for which someone else's object already has the name of a child.
func (s *Stage) CreateCollidingControls(ctx context.Context) Objects {
	return s.make(ctx, session.CreateCollidingControls, Objects{})
}

// Dismiss ends the colliding controls: one leaves the filter if it can, and the others are deleted.
func (s *Stage) Dismiss(ctx context.Context, controls Objects) { s.do(ctx, session.Dismiss, controls) }

// CreateNamesakes makes a control and decoys with the name of a control, each in another namespace.
func (s *Stage) CreateNamesakes(ctx context.Context, control Objects) Objects {
	return s.make(ctx, session.CreateNamesakes, control)
}

// CreateSibling makes a second control in the namespace of the first.
func (s *Stage) CreateSibling(ctx context.Context, control Objects) Objects {
	return s.make(ctx, session.CreateSibling, control)
}

// Autoscale raises the replicas of the children that an autoscaler targets, and then gives the operator reasons for another pass.
func (s *Stage) Autoscale(ctx context.Context, control Objects) {
	s.do(ctx, session.Autoscale, control)
}

// RolloutRestart is Autoscale for `kubectl rollout restart` on the control's workloads.
func (s *Stage) RolloutRestart(ctx context.Context, control Objects) {
	s.do(ctx, session.RolloutRestart, control)
}

// CreateInjectedControl makes a control to whose pods admission adds a sidecar, requests and a toleration.
// Once that is at rest, the operator gets two resyncs of it.
func (s *Stage) CreateInjectedControl(ctx context.Context) Objects {
	return s.make(ctx, session.CreateInjectedControl, Objects{})
}

// CreateStarvedControls makes controls for each of which one kind of child is refused to the end of the run, as by a quota.
func (s *Stage) CreateStarvedControls(ctx context.Context) {
	s.do(ctx, session.CreateStarvedControls, Objects{})
}

// DeleteCompanions deletes those of a control, and waits until the operator can know.
func (s *Stage) DeleteCompanions(ctx context.Context, control Objects) {
	s.do(ctx, session.DeleteCompanions, control)
}

// DeleteNamespace deletes a control's namespace, and then all that belongs to the control in it, but not the control.
func (s *Stage) DeleteNamespace(ctx context.Context, control Objects) {
	s.do(ctx, session.DeleteNamespace, control)
}
