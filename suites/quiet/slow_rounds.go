package quiet

import (
	"context"

	. "github.com/onsi/gomega"

	"github.com/handsoff-e2e/handsoff/framework"
)

// slowRounds covers a timestamp in whole seconds, which hides a loop for as long as the cluster is quick.
var slowRounds = framework.Check{
	ID:    "quiet/slow-rounds",
	Says:  "writes stop also when a round takes over a second",
	Needs: framework.NeedsWrites,
	Run: func(ctx context.Context, s *framework.Stage) {
		s.EditSlowlyWhenIdle(ctx, s.CreateControl(ctx))
		Expect(s.Settle(ctx)).To(framework.HaveNoFindings())
	},
}
