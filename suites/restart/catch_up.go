package restart

import (
	"context"

	. "github.com/onsi/gomega"

	"github.com/handsoff-e2e/handsoff/framework"
)

// catchUp covers an operator that acts on events, and not on the state that it finds.
var catchUp = framework.Check{
	ID:    "restart/catch-up",
	Says:  "changes made while the operator was down are picked up",
	Needs: framework.NeedsWrites,
	Run: func(ctx context.Context, s *framework.Stage) {
		s.ChangeWhileDown(ctx)
		Expect(s.Settle(ctx)).To(framework.HaveNoFindings())
	},
}
