package size

import (
	"context"

	. "github.com/onsi/gomega"

	"github.com/handsoff-e2e/handsoff/framework"
)

// request is judged on every write of the run, not only on those that it causes.
var request = framework.Check{
	ID:   "size/request",
	Says: "no request is larger than its limit",
	Run: func(ctx context.Context, s *framework.Stage) {
		control := s.CreateControl(ctx)
		s.CatchUp(ctx)
		s.Edit(ctx, control)
		Expect(s.Settle(ctx)).To(framework.HaveNoFindings())
	},
}
