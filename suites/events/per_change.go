package events

import (
	"context"

	. "github.com/onsi/gomega"

	"github.com/handsoff-e2e/handsoff/framework"
)

// perChange is judged on every change of the run. Its own is one that no other follows.
var perChange = framework.Check{
	ID:   "events/per-change",
	Says: "one change draws a bounded number of Events",
	Run: func(ctx context.Context, s *framework.Stage) {
		s.EditWhenIdle(ctx, s.CreateControl(ctx))
		Expect(s.Settle(ctx)).To(framework.HaveNoFindings())
	},
}
