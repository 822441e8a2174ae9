package scope

import (
	"context"

	. "github.com/onsi/gomega"

	"github.com/handsoff-e2e/handsoff/framework"
)

// updated covers both kinds of edit, as an operator may filter only one of them.
var updated = framework.Check{
	ID:    "scope/updated",
	Says:  "objects outside the filter are not written when they change",
	Needs: framework.NeedsDecoys,
	Run: func(ctx context.Context, s *framework.Stage) {
		decoys := s.CreateDecoys(ctx)
		s.CatchUp(ctx)
		s.Edit(ctx, decoys)
		s.Annotate(ctx, decoys)
		Expect(s.Settle(ctx)).To(framework.HaveNoFindings())
	},
}
