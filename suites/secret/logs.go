package secret

import (
	"context"

	. "github.com/onsi/gomega"

	"github.com/handsoff-e2e/handsoff/framework"
)

// logs is judged on all that the operator prints. Its own control takes the path of a deletion.
var logs = framework.Check{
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
}
