package secret

import (
	"context"

	. "github.com/onsi/gomega"

	"github.com/handsoff-e2e/handsoff/framework"
)

// writes is judged on every write of the run, Events among them.
var writes = framework.Check{
	ID:    "secret/writes",
	Says:  "a Secret's data is in no other kind's write, and in no Secret's metadata",
	Needs: framework.NeedsSecrets,
	Run: func(ctx context.Context, s *framework.Stage) {
		control := s.CreateMarkedControl(ctx)
		s.CatchUp(ctx)
		s.Edit(ctx, control)
		Expect(s.Settle(ctx)).To(framework.HaveNoFindings())
	},
}
