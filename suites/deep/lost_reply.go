package deep

import (
	"context"

	. "github.com/onsi/gomega"

	"github.com/handsoff-e2e/handsoff/framework"
)

// lostReply covers a write that is not safe to repeat, such as a create with a generated name.
var lostReply = framework.Check{
	ID:    "deep/lost-reply",
	Says:  "a write whose reply is lost takes effect once",
	Needs: framework.NeedsWrites,
	Run: func(ctx context.Context, s *framework.Stage) {
		s.Inject(ctx, framework.LostReplies)
		Expect(s.Settle(ctx)).To(framework.HaveNoFindings())
	},
}
