package scope

import (
	"context"

	. "github.com/onsi/gomega"

	"github.com/handsoff-e2e/handsoff/framework"
)

// bystanders is also charged with every write that leads back to no copy of the sample.
var bystanders = framework.Check{
	ID:   "scope/bystanders",
	Says: "objects that belong to others are never written",
	Seed: func(ctx context.Context, s *framework.Stage) {
		s.CreateBystanders(ctx)
	},
	Run: func(ctx context.Context, s *framework.Stage) {
		s.Annotate(ctx, s.Seeded(ctx))
		Expect(s.Settle(ctx)).To(framework.HaveNoFindings())
	},
}
