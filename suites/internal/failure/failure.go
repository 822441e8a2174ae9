// Package failure checks that an operator copes with what goes missing or is refused.
package failure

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
			// It covers a cleanup that needs a Secret or a config which has gone.
			ID:    "failure/companion",
			Says:  "an object can be deleted after what it refers to",
			Needs: action.NeedsCompanions,
			Run: func(ctx context.Context, s *framework.Stage) {
				control := s.CreateControl(ctx)
				s.CatchUp(ctx)
				s.Do(ctx, action.DeleteCompanions, control)
				s.Delete(ctx, control)
				Expect(s.Settle(ctx)).To(framework.HaveNoFindings())
			},
		},
		{
			// It also covers a cleanup that needs a child, or has to create something.
			ID:    "failure/namespace",
			Says:  "an object can be deleted along with its namespace",
			Needs: action.NeedsOwnNamespace,
			Run: func(ctx context.Context, s *framework.Stage) {
				control := s.CreateControl(ctx)
				s.CatchUp(ctx)
				s.Do(ctx, action.DeleteNamespace, control)
				s.Delete(ctx, control)
				Expect(s.Settle(ctx)).To(framework.HaveNoFindings())
			},
		},
		{
			// It covers an error whose text differs each time, and wakes the operator through its status. It is judged in the two windows.
			ID:    "failure/quota",
			Says:  "the retries of a refused child back off",
			Needs: action.NeedsNamespacedChildren,
			Run: func(ctx context.Context, s *framework.Stage) {
				s.Do(ctx, action.CreateStarvedControls)
				Expect(s.Settle(ctx)).To(framework.HaveNoFindings())
			},
		},
	}
}
