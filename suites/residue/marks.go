package residue

import (
	"context"

	. "github.com/onsi/gomega"

	"github.com/handsoff-e2e/handsoff/framework"
)

// marks only warns. Another writer's marks are there to show a cleanup that takes too much.
var marks = framework.Check{
	ID:    "residue/marks",
	Says:  "no annotation, label or finalizer stays on an object that has stopped matching",
	Needs: framework.NeedsExits,
	Run: func(ctx context.Context, s *framework.Stage) {
		control := s.CreateControl(ctx)
		s.CatchUp(ctx)
		s.PlantMarks(ctx, control)
		s.Unmatch(ctx, control)
		Expect(s.Settle(ctx)).To(framework.HaveNoFindings())
	},
}
