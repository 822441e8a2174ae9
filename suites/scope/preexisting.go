package scope

import (
	"context"

	. "github.com/onsi/gomega"

	"github.com/handsoff-e2e/handsoff/framework"
)

// preexisting covers the first list, which often takes another path than later events.
var preexisting = framework.Check{
	ID:    "scope/preexisting",
	Says:  "objects outside the filter that predate the operator are never written",
	Needs: framework.NeedsLastingDecoys,
	Seed: func(ctx context.Context, s *framework.Stage) {
		s.CreateDecoys(ctx)
	},
	Run: func(ctx context.Context, s *framework.Stage) {
		Expect(s.Settle(ctx)).To(framework.HaveNoFindings())
	},
}
