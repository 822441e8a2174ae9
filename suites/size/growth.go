package size

import (
	"context"

	. "github.com/onsi/gomega"

	"github.com/handsoff-e2e/handsoff/framework"
)

// growth finds a leak long before it reaches any limit.
var growth = framework.Check{
	ID:    "size/growth",
	Says:  "requests, objects and their children level off over repeated edits",
	Needs: framework.NeedsWrites,
	Long:  true,
	Run: func(ctx context.Context, s *framework.Stage) {
		control := s.CreateControl(ctx)
		s.CatchUp(ctx)
		s.EditRepeatedly(ctx, control)
		Expect(s.Settle(ctx)).To(framework.HaveNoFindings())
	},
}
