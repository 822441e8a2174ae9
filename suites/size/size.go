// Package size checks that an operator's writes stay bounded.
package size

import (
	"context"

	. "github.com/onsi/gomega"

	"github.com/handsoff-e2e/handsoff/framework"
)

// Checks returns them in the order of the reports.
func Checks() []framework.Check {
	return []framework.Check{
		{
			// It is judged on every write of the run, not only on those that it causes.
			ID:   "size/request",
			Says: "no request is larger than its limit",
			Run: func(ctx context.Context, s *framework.Stage) {
				control := s.CreateControl(ctx)
				s.CatchUp(ctx)
				s.Edit(ctx, control)
				Expect(s.Settle(ctx)).To(framework.HaveNoFindings())
			},
		},
		{
			// It is judged on every object of the run. Its own control gets a foreign
			// annotation, which a snapshot may take in.
			ID:   "size/annotations",
			Says: "the operator's annotations on one object stay within their limit",
			Run: func(ctx context.Context, s *framework.Stage) {
				control := s.CreateControl(ctx)
				s.CatchUp(ctx)
				s.Annotate(ctx, control)
				Expect(s.Settle(ctx)).To(framework.HaveNoFindings())
			},
		},
		{
			// It finds a leak long before it reaches any limit.
			ID:    "size/growth",
			Says:  "requests, objects and their children level off over repeated edits",
			Needs: framework.NeedsWrites,
			Long:  true,
			Run: func(ctx context.Context, s *framework.Stage) {
				control := s.CreateControl(ctx)
				s.CatchUp(ctx)
				s.EditRepeatedly(ctx, control)
				Expect(s.Settle(ctx)).To(framework.HaveNoFindings())
			},
		},
		{
			// It is judged only on annotations and refusals, since a large input rightly makes large requests.
			ID:    "size/large-input",
			Says:  "a large, legal input is not copied into annotations, and draws no refusal",
			Needs: framework.NeedsLargeInput,
			Run: func(ctx context.Context, s *framework.Stage) {
				control := s.CreateLargeControl(ctx)
				s.CatchUp(ctx)
				s.Edit(ctx, control)
				Expect(s.Settle(ctx)).To(framework.HaveNoFindings())
			},
		},
		{
			// It covers two operators that each store what the other wrote.
			ID:    "size/neighbours",
			Says:  "the operator and its neighbours do not grow each other's writes",
			Needs: framework.NeedsNeighbours,
			Run: func(ctx context.Context, s *framework.Stage) {
				control := s.CreateControl(ctx)
				s.AwaitNeighbours(ctx, control)
				s.CatchUp(ctx)
				s.Edit(ctx, control)
				Expect(s.Settle(ctx)).To(framework.HaveNoFindings())
			},
		},
	}
}
