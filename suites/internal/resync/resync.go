// Package resync checks that an operator writes nothing on another pass over an unchanged object.
package resync

import (
	"context"

	. "github.com/onsi/gomega"

	"github.com/handsoff-e2e/handsoff/framework"
	"github.com/handsoff-e2e/handsoff/internal/action"
)

// passes tells a habit from work that was still to do, also if another writer gets in during one.
const passes = 4

// Checks returns them in the order of the reports.
func Checks() []framework.Check {
	return []framework.Check{{
		ID:    "resync/unchanged",
		Says:  "another pass over an unchanged object writes nothing",
		Needs: framework.NeedsWrites,
		Run: func(ctx context.Context, s *framework.Stage) {
			control := s.CreateControl(ctx)
			s.CatchUp(ctx)
			for range passes {
				s.Do(ctx, action.Resync, control)
			}
			Expect(s.Settle(ctx)).To(framework.HaveNoFindings())
		},
	}}
}
