// Package reads checks that changes which do not concern an operator draw no lists from it.
package reads

import (
	"context"

	. "github.com/onsi/gomega"

	"github.com/handsoff-e2e/handsoff/framework"
	"github.com/handsoff-e2e/handsoff/internal/action"
)

// Checks returns them in the order of the reports.
func Checks() []framework.Check {
	return []framework.Check{{
		ID:   "reads/lists",
		Says: "changes to unrelated objects draw no uncached lists",
		Run: func(ctx context.Context, s *framework.Stage) {
			control := s.CreateControl(ctx)
			s.CatchUp(ctx)
			s.Do(ctx, action.ChangeUnrelated, control)
			Expect(s.Settle(ctx)).To(framework.HaveNoFindings())
		},
	}}
}
