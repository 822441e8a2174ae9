package rbac

import (
	"context"

	. "github.com/onsi/gomega"

	"github.com/handsoff-e2e/handsoff/framework"
)

// refused is judged on every request of the run, reads among them.
var refused = framework.Check{
	ID:   "rbac/refused",
	Says: "RBAC refuses none of its requests",
	Run: func(ctx context.Context, s *framework.Stage) {
		s.CreateControl(ctx)
		Expect(s.Settle(ctx)).To(framework.HaveNoFindings())
	},
}
