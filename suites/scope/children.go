package scope

import (
	"context"

	. "github.com/onsi/gomega"

	"github.com/handsoff-e2e/handsoff/framework"
)

// children covers the way from a child's event to its owner, which passes no filter on the owner.
var children = framework.Check{
	ID:    "scope/children",
	Says:  "a child's events cause no write to it, or to its owner outside the filter",
	Needs: framework.NeedsDecoys,
	Run: func(ctx context.Context, s *framework.Stage) {
		decoys := s.CreateDecoys(ctx)
		s.CatchUp(ctx)
		children := s.CreateChildren(ctx, decoys)
		s.Edit(ctx, children)
		s.CatchUp(ctx)
		s.Delete(ctx, children)
		Expect(s.Settle(ctx)).To(framework.HaveNoFindings())
	},
}
