package scope

import (
	"context"

	. "github.com/onsi/gomega"

	"github.com/handsoff-e2e/handsoff/framework"
)

// deleted covers an object that is being deleted, and one that is gone.
var deleted = framework.Check{
	ID:    "scope/deleted",
	Says:  "objects outside the filter are not written when they are deleted",
	Needs: framework.NeedsDecoys,
	Run: func(ctx context.Context, s *framework.Stage) {
		decoys := s.CreateDecoys(ctx)
		s.CatchUp(ctx)
		s.BeginDeleting(ctx, decoys)
		s.CatchUp(ctx)
		s.Delete(ctx, decoys)
		Expect(s.Settle(ctx)).To(framework.HaveNoFindings())
	},
}
