package scope

import (
	"context"

	. "github.com/onsi/gomega"

	"github.com/handsoff-e2e/handsoff/framework"
)

// restart leaves decoys for the restart, which comes once all specs are over.
var restart = framework.Check{
	ID:    "scope/restart",
	Says:  "objects outside the filter are not written after a restart",
	Needs: framework.NeedsLastingDecoys,
	Run: func(ctx context.Context, s *framework.Stage) {
		s.CreateDecoys(ctx)
		Expect(s.Settle(ctx)).To(framework.HaveNoFindings())
	},
}
