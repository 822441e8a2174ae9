package preserve

import (
	"context"

	. "github.com/onsi/gomega"

	"github.com/handsoff-e2e/handsoff/framework"
)

// race covers a write that replaces a list or a map with no resourceVersion to guard it.
var race = framework.Check{
	ID:    "preserve/race",
	Says:  "what another writer sets between the operator's read and its write survives",
	Needs: framework.NeedsWrites,
	Run: func(ctx context.Context, s *framework.Stage) {
		control := s.CreateContestedControl(ctx)
		s.CatchUp(ctx)
		s.Edit(ctx, control)
		Expect(s.Settle(ctx)).To(framework.HaveNoFindings())
	},
}
