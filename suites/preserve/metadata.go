package preserve

import (
	"context"

	. "github.com/onsi/gomega"

	"github.com/handsoff-e2e/handsoff/framework"
)

// metadata covers the update for an edit, and the cleanup for a deletion.
var metadata = framework.Check{
	ID:    "preserve/metadata",
	Says:  "another writer's annotations, labels and finalizers survive, on objects and on children",
	Needs: framework.NeedsWrites,
	Run: func(ctx context.Context, s *framework.Stage) {
		control := s.CreateControl(ctx)
		s.CatchUp(ctx)
		s.PlantMarks(ctx, control)
		s.Edit(ctx, control)
		s.CatchUp(ctx)
		s.BeginDeleting(ctx, control)
		Expect(s.Settle(ctx)).To(framework.HaveNoFindings())
	},
}
