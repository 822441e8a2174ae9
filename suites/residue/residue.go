// Package residue checks that an operator lets go of what is no longer its business.
package residue

import (
	"context"

	. "github.com/onsi/gomega"

	"github.com/handsoff-e2e/handsoff/framework"
)

// Checks returns them in the order of the reports.
func Checks() []framework.Check {
	return []framework.Check{
		{
			// It is judged at the end of the run, so that a slow cleanup has its time.
			ID:    "residue/deleted",
			Says:  "an object that is deleted can go",
			Needs: framework.NeedsWrites,
			Run: func(ctx context.Context, s *framework.Stage) {
				control := s.CreateControl(ctx)
				s.CatchUp(ctx)
				s.Delete(ctx, control)
				Expect(s.Settle(ctx)).To(framework.HaveNoFindings())
			},
		},
		{
			// It covers a filter that also hides the deletion from the code that removes the finalizer.
			ID:    "residue/unmatched",
			Says:  "an object that has stopped matching can be deleted",
			Needs: framework.NeedsExits,
			Run: func(ctx context.Context, s *framework.Stage) {
				control := s.CreateControl(ctx)
				s.CatchUp(ctx)
				s.Unmatch(ctx, control)
				s.CatchUp(ctx)
				s.Delete(ctx, control)
				Expect(s.Settle(ctx)).To(framework.HaveNoFindings())
			},
		},
		{
			// It only warns. Another writer's marks are there to show a cleanup that takes too much.
			ID:    "residue/marks",
			Says:  "no annotation, label or finalizer stays on an object that has stopped matching",
			Needs: framework.NeedsExits,
			Run: func(ctx context.Context, s *framework.Stage) {
				control := s.CreateControl(ctx)
				s.CatchUp(ctx)
				s.PlantMarks(ctx, control)
				s.Unmatch(ctx, control)
				Expect(s.Settle(ctx)).To(framework.HaveNoFindings())
			},
		},
	}
}
