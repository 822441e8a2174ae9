package scope

import (
	"context"

	. "github.com/onsi/gomega"

	"github.com/handsoff-e2e/handsoff/framework"
)

// created covers the events of new objects.
var created = framework.Check{
	ID:    "scope/created",
	Says:  "objects created outside the filter are never written",
	Needs: framework.NeedsDecoys,
	Run: func(ctx context.Context, s *framework.Stage) {
		s.CreateDecoys(ctx)
		Expect(s.Settle(ctx)).To(framework.HaveNoFindings())
	},
}
