package deep

import (
	"context"

	. "github.com/onsi/gomega"

	"github.com/handsoff-e2e/handsoff/framework"
)

// slowReplies covers an event that arrives before the reply to the write that caused it.
var slowReplies = framework.Check{
	ID:    "deep/slow-replies",
	Says:  "slow replies change nothing but the time that it takes",
	Needs: framework.NeedsWrites,
	Run: func(ctx context.Context, s *framework.Stage) {
		s.Inject(ctx, framework.SlowReplies)
		Expect(s.Settle(ctx)).To(framework.HaveNoFindings())
	},
}
