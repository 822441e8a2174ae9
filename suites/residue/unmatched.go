package residue

import (
	"context"

	. "github.com/onsi/gomega"

	"github.com/handsoff-e2e/handsoff/framework"
)

// unmatched covers a filter that also hides the deletion from the code that removes the finalizer.
var unmatched = framework.Check{
	ID:    "residue/unmatched",
	Says:  "an object that has stopped matching can be deleted",
	Needs: framework.NeedsExits,
	Run: func(ctx context.Context, s *framework.Stage) {
		control := s.CreateControl(ctx)
		s.CatchUp(ctx)
		s.Unmatch(ctx, control)
		s.CatchUp(ctx)
		s.Delete(ctx, control)
		Expect(s.Settle(ctx)).To(framework.HaveNoFindings())
	},
}
