package quiet

import (
	"context"

	. "github.com/onsi/gomega"

	"github.com/handsoff-e2e/handsoff/framework"
)

// idle is judged on every object of the run, mostly in the two windows.
var idle = framework.Check{
	ID:   "quiet/idle",
	Says: "writes stop when inputs stop",
	Run: func(ctx context.Context, s *framework.Stage) {
		s.CreateControl(ctx)
		Expect(s.Settle(ctx)).To(framework.HaveNoFindings())
	},
}
