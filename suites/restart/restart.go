// Package restart checks that an operator neither repeats nor misses work when it is restarted.
package restart

import (
	"context"

	. "github.com/onsi/gomega"

	"github.com/handsoff-e2e/handsoff/framework"
)

// Checks returns them in the order of the reports.
func Checks() []framework.Check {
	return []framework.Check{
		{
			// It leaves an edited control for the restart. It is judged on all the others too.
			ID:    "restart/unchanged",
			Says:  "a restart with no change changes nothing",
			Needs: framework.NeedsWrites,
			Run: func(ctx context.Context, s *framework.Stage) {
				control := s.CreateControl(ctx)
				s.CatchUp(ctx)
				s.Edit(ctx, control)
				Expect(s.Settle(ctx)).To(framework.HaveNoFindings())
			},
		},
		{
			// It covers an operator that acts on events, and not on the state that it finds.
			ID:    "restart/catch-up",
			Says:  "changes made while the operator was down are picked up",
			Needs: framework.NeedsWrites,
			Run: func(ctx context.Context, s *framework.Stage) {
				s.ChangeWhileDown(ctx)
				Expect(s.Settle(ctx)).To(framework.HaveNoFindings())
			},
		},
	}
}
