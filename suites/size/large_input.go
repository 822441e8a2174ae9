package size

import (
	"context"

	. "github.com/onsi/gomega"

	"github.com/handsoff-e2e/handsoff/framework"
)

// largeInput is judged only on annotations and refusals, since a large input rightly makes large requests.
var largeInput = framework.Check{
	ID:    "size/large-input",
	Says:  "a large, legal input is not copied into annotations, and draws no refusal",
	Needs: framework.NeedsLargeInput,
	Run: func(ctx context.Context, s *framework.Stage) {
		control := s.CreateLargeControl(ctx)
		s.CatchUp(ctx)
		s.Edit(ctx, control)
		Expect(s.Settle(ctx)).To(framework.HaveNoFindings())
	},
}
