// Package churn checks that an operator stores no more while things come and go.
package churn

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
			// It finds the entry, the annotation or the child that outlives the pod that it was for.
			ID:    "churn/related",
			Says:  "nothing grows while related objects come and go",
			Needs: framework.NeedsWrites,
			Long:  true,
			Run: func(ctx context.Context, s *framework.Stage) {
				control := s.CreateControl(ctx)
				s.CatchUp(ctx)
				s.Do(ctx, action.ChurnRelated, control)
				Expect(s.Settle(ctx)).To(framework.HaveNoFindings())
			},
		},
		{
			// GitOps and backup tools rewrite their annotations all day.
			ID:    "churn/metadata",
			Says:  "nothing grows while only an object's metadata changes",
			Needs: framework.NeedsWrites,
			Long:  true,
			Run: func(ctx context.Context, s *framework.Stage) {
				control := s.CreateControl(ctx)
				s.CatchUp(ctx)
				s.Do(ctx, action.ChurnMetadata, control)
				Expect(s.Settle(ctx)).To(framework.HaveNoFindings())
			},
		},
	}
}
