package deep

import (
	"context"

	. "github.com/onsi/gomega"

	"github.com/handsoff-e2e/handsoff/framework"
)

// refusals covers an error that is logged, and never retried.
var refusals = framework.Check{
	ID:    "deep/refusals",
	Says:  "after a 409, a 429 or a 500 the operator tries again",
	Needs: framework.NeedsWrites,
	Run: func(ctx context.Context, s *framework.Stage) {
		s.Inject(ctx, framework.Refusals)
		Expect(s.Settle(ctx)).To(framework.HaveNoFindings())
	},
}
