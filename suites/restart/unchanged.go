package restart

import (
	"context"

	. "github.com/onsi/gomega"

	"github.com/handsoff-e2e/handsoff/framework"
)

// unchanged leaves an edited control for the restart. It is judged on all the others too.
var unchanged = framework.Check{
	ID:    "restart/unchanged",
	Says:  "a restart with no change changes nothing",
	Needs: framework.NeedsWrites,
	Run: func(ctx context.Context, s *framework.Stage) {
		control := s.CreateControl(ctx)
		s.CatchUp(ctx)
		s.Edit(ctx, control)
		Expect(s.Settle(ctx)).To(framework.HaveNoFindings())
	},
}
