package preserve

import (
	"context"

	. "github.com/onsi/gomega"

	"github.com/handsoff-e2e/handsoff/framework"
)

// fields covers an update from a typed client that is older than the object's schema.
var fields = framework.Check{
	ID:    "preserve/fields",
	Says:  "fields that the operator does not know survive its writes",
	Needs: framework.NeedsWrites,
	Run: func(ctx context.Context, s *framework.Stage) {
		control := s.CreateControl(ctx)
		s.CatchUp(ctx)
		s.PlantUnknownFields(ctx, control)
		s.Edit(ctx, control)
		Expect(s.Settle(ctx)).To(framework.HaveNoFindings())
	},
}
