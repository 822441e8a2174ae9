package size

import (
	"context"

	. "github.com/onsi/gomega"

	"github.com/handsoff-e2e/handsoff/framework"
)

// annotations is judged on every object of the run. Its own control gets a foreign
// annotation, which a snapshot may take in.
var annotations = framework.Check{
	ID:   "size/annotations",
	Says: "the operator's annotations on one object stay within their limit",
	Run: func(ctx context.Context, s *framework.Stage) {
		control := s.CreateControl(ctx)
		s.CatchUp(ctx)
		s.Annotate(ctx, control)
		Expect(s.Settle(ctx)).To(framework.HaveNoFindings())
	},
}
