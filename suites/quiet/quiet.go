// Package quiet checks that an operator's writes come to an end.
package quiet

import (
	"context"

	. "github.com/onsi/gomega"

	"github.com/handsoff-e2e/handsoff/framework"
)

// Checks returns them in the order of the reports.
func Checks() []framework.Check {
	return []framework.Check{
		{
			// It is judged on every object of the run, mostly in the two windows.
			ID:   "quiet/idle",
			Says: "writes stop when inputs stop",
			Run: func(ctx context.Context, s *framework.Stage) {
				Expect(s.Settle(ctx)).To(framework.HaveNoFindings())
			},
		},
		{
			// It is judged on every change of the run. Its own is one that no other follows.
			ID:    "quiet/per-change",
			Says:  "one change draws a bounded number of writes",
			Needs: framework.NeedsWrites,
			Run: func(ctx context.Context, s *framework.Stage) {
				s.EditWhenIdle(ctx, s.CreateControl(ctx))
				Expect(s.Settle(ctx)).To(framework.HaveNoFindings())
			},
		},
		{
			// It covers a timestamp in whole seconds, which hides a loop for as long as the cluster is quick.
			ID:    "quiet/slow-rounds",
			Says:  "writes stop also when a round takes over a second",
			Needs: framework.NeedsWrites,
			Run: func(ctx context.Context, s *framework.Stage) {
				s.EditSlowlyWhenIdle(ctx, s.CreateControl(ctx))
				Expect(s.Settle(ctx)).To(framework.HaveNoFindings())
			},
		},
	}
}
