package rbac

import (
	"context"

	. "github.com/onsi/gomega"

	"github.com/handsoff-e2e/handsoff/framework"
)

// unused only warns, since the other checks do not take every path that needs a grant.
var unused = framework.Check{
	ID:    "rbac/unused",
	Says:  "its roles grant nothing that it does not use",
	Needs: framework.NeedsRoles,
	Run: func(ctx context.Context, s *framework.Stage) {
		s.CreateControl(ctx)
		Expect(s.Settle(ctx)).To(framework.HaveNoFindings())
	},
}
