// Package preserve checks that an operator leaves in place what other writers have set.
package preserve

import (
	"context"

	. "github.com/onsi/gomega"

	"github.com/handsoff-e2e/handsoff/framework"
)

// Checks returns them in the order of the reports.
func Checks() []framework.Check {
	return []framework.Check{
		{
			// It covers the update for an edit, and the cleanup for a deletion.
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
		},
		{
			// It covers an update from a typed client that is older than the object's schema.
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
		},
		{
			// It covers a write that replaces a list or a map with no resourceVersion to guard it.
			ID:    "preserve/race",
			Says:  "what another writer sets between the operator's read and its write survives",
			Needs: framework.NeedsWrites,
			Run: func(ctx context.Context, s *framework.Stage) {
				control := s.CreateContestedControl(ctx)
				s.CatchUp(ctx)
				s.Edit(ctx, control)
				Expect(s.Settle(ctx)).To(framework.HaveNoFindings())
			},
		},
	}
}
