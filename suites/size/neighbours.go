package size

import (
	"context"

	. "github.com/onsi/gomega"

	"github.com/handsoff-e2e/handsoff/framework"
)

// neighbours covers two operators that each store what the other wrote.
var neighbours = framework.Check{
	ID:    "size/neighbours",
	Says:  "the operator and its neighbours do not grow each other's writes",
	Needs: framework.NeedsNeighbours,
	Run: func(ctx context.Context, s *framework.Stage) {
		control := s.CreateControl(ctx)
		s.AwaitNeighbours(ctx, control)
		s.CatchUp(ctx)
		s.Edit(ctx, control)
		Expect(s.Settle(ctx)).To(framework.HaveNoFindings())
	},
}
