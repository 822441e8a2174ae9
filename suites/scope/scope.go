// Package scope checks that an operator never writes to what its filters exclude.
package scope

import (
	"context"

	. "github.com/onsi/gomega"

	"github.com/handsoff-e2e/handsoff/framework"
)

// Checks returns them in the order of the reports.
func Checks() []framework.Check {
	return []framework.Check{
		{
			// It covers the first list, which often takes another path than later events.
			ID:    "scope/preexisting",
			Says:  "objects outside the filter that predate the operator are never written",
			Needs: framework.NeedsLastingDecoys,
			Seed: func(ctx context.Context, s *framework.Stage) {
				s.CreateDecoys(ctx)
			},
			Run: func(ctx context.Context, s *framework.Stage) {
				Expect(s.Settle(ctx)).To(framework.HaveNoFindings())
			},
		},
		{
			// It covers the events of new objects.
			ID:    "scope/created",
			Says:  "objects created outside the filter are never written",
			Needs: framework.NeedsDecoys,
			Run: func(ctx context.Context, s *framework.Stage) {
				s.CreateDecoys(ctx)
				Expect(s.Settle(ctx)).To(framework.HaveNoFindings())
			},
		},
		{
			// It covers both kinds of edit, as an operator may filter only one of them.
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
		},
		{
			// It covers an object that is being deleted, and one that is gone.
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
		},
		{
			// It covers the way from a child's event to its owner, which passes no filter on the owner.
			ID:    "scope/children",
			Says:  "a child's events cause no write to it, or to its owner outside the filter",
			Needs: framework.NeedsDecoys,
			Run: func(ctx context.Context, s *framework.Stage) {
				decoys := s.CreateDecoys(ctx)
				s.CatchUp(ctx)
				children := s.CreateChildren(ctx, decoys)
				s.Edit(ctx, children)
				s.CatchUp(ctx)
				s.Delete(ctx, children)
				Expect(s.Settle(ctx)).To(framework.HaveNoFindings())
			},
		},
		{
			// It covers an operator that remembers an object, and so does not filter it again.
			ID:    "scope/unmatched",
			Says:  "an object that stops matching is left alone, but for removing the operator's own marks",
			Needs: framework.NeedsExits,
			Run: func(ctx context.Context, s *framework.Stage) {
				control := s.CreateControl(ctx)
				s.CatchUp(ctx)
				s.Unmatch(ctx, control)
				s.CatchUp(ctx)
				s.Edit(ctx, control)
				Expect(s.Settle(ctx)).To(framework.HaveNoFindings())
			},
		},
		{
			// It leaves decoys for the restart, which comes once all specs are over.
			ID:    "scope/restart",
			Says:  "objects outside the filter are not written after a restart",
			Needs: framework.NeedsLastingDecoys,
			Run: func(ctx context.Context, s *framework.Stage) {
				s.CreateDecoys(ctx)
				Expect(s.Settle(ctx)).To(framework.HaveNoFindings())
			},
		},
		{
			// It is also charged with every write that leads back to no copy of the sample.
			ID:   "scope/bystanders",
			Says: "objects that belong to others are never written",
			Seed: func(ctx context.Context, s *framework.Stage) {
				s.CreateBystanders(ctx)
			},
			Run: func(ctx context.Context, s *framework.Stage) {
				s.Annotate(ctx, s.Seeded(ctx))
				Expect(s.Settle(ctx)).To(framework.HaveNoFindings())
			},
		},
	}
}
