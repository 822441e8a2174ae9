package scope

import (
	"context"

	. "github.com/onsi/gomega"

	"github.com/handsoff-e2e/handsoff/framework"
)

// unmatched covers an operator that remembers an object, and so does not filter it again.
var unmatched = framework.Check{
	ID:    "scope/unmatched",
	Says:  "an object that stops matching is left alone, but for removing the operator's own marks",
	Needs: framework.NeedsExits,
	Run: func(ctx context.Context, s *framework.Stage) {
		control := s.CreateControl(ctx)
		s.CatchUp(ctx)
		s.Unmatch(ctx, control)
		s.CatchUp(ctx)
		s.Edit(ctx, control)
		Expect(s.Settle(ctx)).To(framework.HaveNoFindings())
	},
}
