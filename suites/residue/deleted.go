package residue

import (
	"context"

	. "github.com/onsi/gomega"

	"github.com/handsoff-e2e/handsoff/framework"
)

// deleted is judged at the end of the run, so that a slow cleanup has its time.
var deleted = framework.Check{
	ID:    "residue/deleted",
	Says:  "an object that is deleted can go",
	Needs: framework.NeedsWrites,
	Run: func(ctx context.Context, s *framework.Stage) {
		control := s.CreateControl(ctx)
		s.CatchUp(ctx)
		s.Delete(ctx, control)
		Expect(s.Settle(ctx)).To(framework.HaveNoFindings())
	},
}
