// Package rbac checks that an operator's requests and its roles fit each other.
package rbac

import (
	"context"

	. "github.com/onsi/gomega"

	"github.com/handsoff-e2e/handsoff/framework"
)

// Checks returns them in the order of the reports.
func Checks() []framework.Check {
	return []framework.Check{
		{
			// It is judged on every request of the run, reads among them.
			ID:   "rbac/refused",
			Says: "RBAC refuses none of its requests",
			Run: func(ctx context.Context, s *framework.Stage) {
				Expect(s.Settle(ctx)).To(framework.HaveNoFindings())
			},
		},
		{
			// It only warns, since the other checks do not take every path that needs a grant.
			ID:    "rbac/unused",
			Says:  "its roles grant nothing that it does not use",
			Needs: framework.NeedsRoles,
			Run: func(ctx context.Context, s *framework.Stage) {
				Expect(s.Settle(ctx)).To(framework.HaveNoFindings())
			},
		},
	}
}
