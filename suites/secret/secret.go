// Package secret checks that an operator keeps a Secret's data in Secrets.
package secret

import (
	"context"

	. "github.com/onsi/gomega"

	"github.com/handsoff-e2e/handsoff/framework"
)

// Checks returns them in the order of the reports.
func Checks() []framework.Check {
	return []framework.Check{
		{
			// It is judged on every write of the run, Events among them.
			ID:    "secret/writes",
			Says:  "a Secret's data is in no other kind's write, and in no Secret's metadata",
			Needs: framework.NeedsSecrets,
			Run: func(ctx context.Context, s *framework.Stage) {
				control := s.CreateMarkedControl(ctx)
				s.CatchUp(ctx)
				s.Edit(ctx, control)
				Expect(s.Settle(ctx)).To(framework.HaveNoFindings())
			},
		},
		{
			// It is judged on all that the operator prints. Its own control takes the path of a deletion.
			ID:    "secret/logs",
			Says:  "a Secret's data is not in the operator's log",
			Needs: framework.NeedsSecrets,
			Run: func(ctx context.Context, s *framework.Stage) {
				control := s.CreateMarkedControl(ctx)
				s.CatchUp(ctx)
				s.Edit(ctx, control)
				s.CatchUp(ctx)
				s.Delete(ctx, control)
				Expect(s.Settle(ctx)).To(framework.HaveNoFindings())
			},
		},
	}
}
