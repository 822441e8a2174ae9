// Package upgrade checks that an operator takes over from its earlier release without harm.
//
// That release has come and gone before any Seed, so the runner makes the objects that it is given.
package upgrade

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
			// Its decoys stood beside a control while the earlier release ran. It covers a wider filter, and a migration that has none.
			ID:    "upgrade/decoys",
			Says:  "objects outside the filter are not written after an upgrade",
			Needs: action.NeedsEarlierRelease,
			Run: func(ctx context.Context, s *framework.Stage) {
				Expect(s.Settle(ctx)).To(framework.HaveNoFindings())
			},
		},
		{
			// The earlier release has brought two controls to rest. The operator has answered an edit of one, and the other gets no input.
			ID:    "upgrade/workloads",
			Says:  "an upgrade rolls and replaces no workload",
			Needs: action.NeedsEarlierRelease,
			Run: func(ctx context.Context, s *framework.Stage) {
				Expect(s.Settle(ctx)).To(framework.HaveNoFindings())
			},
		},
	}
}
