package deep

import (
	"context"

	. "github.com/onsi/gomega"

	"github.com/handsoff-e2e/handsoff/framework"
)

// expiredWatch leaves decoys for the new list, which may take another path than an event does.
var expiredWatch = framework.Check{
	ID:    "deep/expired-watch",
	Says:  "after its watch expires the operator catches up, and keeps to its filter",
	Needs: framework.NeedsWrites,
	Run: func(ctx context.Context, s *framework.Stage) {
		s.CreateDecoys(ctx)
		s.Inject(ctx, framework.ExpiredWatches)
		Expect(s.Settle(ctx)).To(framework.HaveNoFindings())
	},
}
