// Package events checks that an operator posts Events for what happens, and not for each pass.
package events

import (
	"context"

	. "github.com/onsi/gomega"

	"github.com/handsoff-e2e/handsoff/framework"
)

// Checks returns them in the order of the reports.
func Checks() []framework.Check {
	return []framework.Check{
		{
			// It is judged on every Event of the run, mostly in the two windows.
			ID:   "events/idle",
			Says: "Events stop when inputs stop",
			Run: func(ctx context.Context, s *framework.Stage) {
				Expect(s.Settle(ctx)).To(framework.HaveNoFindings())
			},
		},
		{
			// It is judged on every change of the run. Its own is one that no other follows.
			ID:   "events/per-change",
			Says: "one change draws a bounded number of Events",
			Run: func(ctx context.Context, s *framework.Stage) {
				s.EditWhenIdle(ctx, s.CreateControl(ctx))
				Expect(s.Settle(ctx)).To(framework.HaveNoFindings())
			},
		},
	}
}
