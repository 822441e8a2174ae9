// Package deep checks that an operator reaches the same end state when things go wrong. They run only with --deep.
package deep

import (
	"context"

	. "github.com/onsi/gomega"

	"github.com/handsoff-e2e/handsoff/framework"
)

// Checks returns them in the order of the reports.
func Checks() []framework.Check {
	return []framework.Check{
		{
			// It covers a write that marks the work as done before the one that does it.
			ID:    "deep/kill",
			Says:  "killed after any write, the operator finishes its work",
			Needs: framework.NeedsWrites,
			Run: func(ctx context.Context, s *framework.Stage) {
				s.Inject(ctx, framework.Kills)
				Expect(s.Settle(ctx)).To(framework.HaveNoFindings())
			},
		},
		{
			// It covers an error that is logged, and never retried.
			ID:    "deep/refusals",
			Says:  "after a 409, a 429 or a 500 the operator tries again",
			Needs: framework.NeedsWrites,
			Run: func(ctx context.Context, s *framework.Stage) {
				s.Inject(ctx, framework.Refusals)
				Expect(s.Settle(ctx)).To(framework.HaveNoFindings())
			},
		},
		{
			// It covers a write that is not safe to repeat, such as a create with a generated name.
			ID:    "deep/lost-reply",
			Says:  "a write whose reply is lost takes effect once",
			Needs: framework.NeedsWrites,
			Run: func(ctx context.Context, s *framework.Stage) {
				s.Inject(ctx, framework.LostReplies)
				Expect(s.Settle(ctx)).To(framework.HaveNoFindings())
			},
		},
		{
			// It covers an event that arrives before the reply to the write that caused it.
			ID:    "deep/slow-replies",
			Says:  "slow replies change nothing but the time that it takes",
			Needs: framework.NeedsWrites,
			Run: func(ctx context.Context, s *framework.Stage) {
				s.Inject(ctx, framework.SlowReplies)
				Expect(s.Settle(ctx)).To(framework.HaveNoFindings())
			},
		},
		{
			// It leaves decoys for the new list, which may take another path than an event does.
			ID:    "deep/expired-watch",
			Says:  "after its watch expires the operator catches up, and keeps to its filter",
			Needs: framework.NeedsWrites,
			Run: func(ctx context.Context, s *framework.Stage) {
				s.CreateDecoys(ctx)
				s.Inject(ctx, framework.ExpiredWatches)
				Expect(s.Settle(ctx)).To(framework.HaveNoFindings())
			},
		},
	}
}
