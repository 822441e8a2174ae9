// Package coexist checks that an operator lives with the others who write to its children.
package coexist

import (
	"context"

	. "github.com/onsi/gomega"

	"github.com/handsoff-e2e/handsoff/framework"
	"github.com/handsoff-e2e/handsoff/internal/action"
)

// Checks returns them in the order of the reports.
func Checks() []framework.Check {
	return []framework.Check{
		{
			// A child that no autoscaler targets is not tried: its replicas are the operator's to restore.
			ID:    "coexist/autoscaler",
			Says:  "the replicas that an autoscaler sets are left alone",
			Needs: action.NeedsAutoscaler,
			Run: func(ctx context.Context, s *framework.Stage) {
				control := s.CreateControl(ctx)
				s.CatchUp(ctx)
				s.Do(ctx, action.Autoscale, control)
				Expect(s.Settle(ctx)).To(framework.HaveNoFindings())
			},
		},
		{
			// It covers a comparison of the stored pod template with the one that was sent.
			ID:    "coexist/admission",
			Says:  "it comes to rest although admission changes its pods",
			Needs: action.NeedsPods,
			Run: func(ctx context.Context, s *framework.Stage) {
				s.Do(ctx, action.CreateInjectedControl)
				Expect(s.Settle(ctx)).To(framework.HaveNoFindings())
			},
		},
		{
			// It covers a pod template that is replaced as a whole.
			ID:    "coexist/rollout-restart",
			Says:  "`kubectl rollout restart` is not undone",
			Needs: action.NeedsWorkloads,
			Run: func(ctx context.Context, s *framework.Stage) {
				control := s.CreateControl(ctx)
				s.CatchUp(ctx)
				s.Do(ctx, action.RolloutRestart, control)
				Expect(s.Settle(ctx)).To(framework.HaveNoFindings())
			},
		},
	}
}
