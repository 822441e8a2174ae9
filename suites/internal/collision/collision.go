// Package collision checks that an operator tells its own objects from others with the same name, or in the same namespace.
package collision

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
			// It covers create-or-update by name, and a cleanup that deletes by name.
			ID:    "collision/name",
			Says:  "someone else's object with a child's name is not adopted, overwritten or deleted",
			Needs: action.NeedsChildren,
			Run: func(ctx context.Context, s *framework.Stage) {
				controls := s.Do(ctx, action.CreateCollidingControls)
				s.CatchUp(ctx)
				s.Edit(ctx, controls)
				s.CatchUp(ctx)
				s.Do(ctx, action.Dismiss, controls)
				Expect(s.Settle(ctx)).To(framework.HaveNoFindings())
			},
		},
		{
			// It covers a list, a cache key or a cluster-scoped name that leaves the namespace out.
			ID:    "collision/namesake",
			Says:  "objects with one name in different namespaces are kept apart",
			Needs: action.NeedsSeveralControls,
			Run: func(ctx context.Context, s *framework.Stage) {
				control := s.CreateControl(ctx)
				s.CatchUp(ctx)
				namesakes := s.Do(ctx, action.CreateNamesakes, control)
				s.CatchUp(ctx)
				s.Edit(ctx, namesakes)
				s.CatchUp(ctx)
				s.Delete(ctx, namesakes)
				Expect(s.Settle(ctx)).To(framework.HaveNoFindings())
			},
		},
		{
			// It covers a child that both claim, and pruning by a selector that fits both.
			ID:    "collision/siblings",
			Says:  "two matches in one namespace take nothing from each other",
			Needs: action.NeedsSeveralControls,
			Run: func(ctx context.Context, s *framework.Stage) {
				control := s.CreateControl(ctx)
				s.CatchUp(ctx)
				sibling := s.Do(ctx, action.CreateSibling, control)
				s.CatchUp(ctx)
				s.Edit(ctx, sibling)
				s.CatchUp(ctx)
				s.Delete(ctx, sibling)
				Expect(s.Settle(ctx)).To(framework.HaveNoFindings())
			},
		},
	}
}
