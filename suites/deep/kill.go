package deep

import (
	"context"

	. "github.com/onsi/gomega"

	"github.com/handsoff-e2e/handsoff/framework"
)

// kill covers a write that marks the work as done before the one that does it.
var kill = framework.Check{
	ID:    "deep/kill",
	Says:  "killed after any write, the operator finishes its work",
	Needs: framework.NeedsWrites,
	Run: func(ctx context.Context, s *framework.Stage) {
		s.Inject(ctx, framework.Kills)
		Expect(s.Settle(ctx)).To(framework.HaveNoFindings())
	},
}
