package scenarios

import (
	"slices"

	"github.com/handsoff-e2e/handsoff/internal/ledger"
	"github.com/handsoff-e2e/handsoff/internal/ledger/history"
	"github.com/handsoff-e2e/handsoff/internal/ledger/repetition"
	"github.com/handsoff-e2e/handsoff/internal/record/recorder"
	"github.com/handsoff-e2e/handsoff/internal/run/fixture"
	"github.com/handsoff-e2e/handsoff/internal/run/rounds"
)

var quiet = []rounds.Scenario{
	{ID: "quiet/idle", Says: "writes stop when inputs stop", Run: watchTheRun},
	{ID: "quiet/per-change", Says: "one change draws a bounded number of writes", Run: func(s *rounds.Stage) {
		needsWrites(s)
		watchTheRun(s)
	}},
	{ID: "quiet/slow-rounds", Says: "writes stop also when a round takes over a second", Run: slowReplies},
}

var events = []rounds.Scenario{
	{ID: "events/idle", Says: "Events stop when inputs stop", Run: watchTheRun},
	{ID: "events/per-change", Says: "one change draws a bounded number of Events", Run: watchTheRun},
}

// A timestamp in whole seconds hides a loop for as long as the cluster is quick.
func slowReplies(s *rounds.Stage) {
	needsWrites(s)
	s.KeepUntil(rounds.LastWindow)
	control := s.Watch.Shared()
	if control == nil {
		control = workingControl(s, fixture.Order{})
	}
	mayLoop := func(h *history.History) bool {
		writes := h.Copy(control.Token).Writes
		return slices.ContainsFunc(writes[max(0, len(writes)-repetition.SlowLoopWrites):], (*history.Write).MovesOnlyTime)
	}
	// One reply in each reconcile is held back: the first, and then each for an object that is written again.
	written, held := map[ledger.Ref]bool{}, 0
	s.DisturbWrites(control.Token, func(request ledger.Request) (fault recorder.Fault, _ error) {
		if written[request.Object] {
			clear(written)
		}
		if len(written) == 0 && (held < repetition.SlowLoopWrites || held < 2*repetition.SlowLoopWrites && rounds.Read(s, mayLoop)) {
			held, fault.Delay = held+1, repetition.SlowReply
		}
		written[request.Object] = true
		return fault, nil
	})
	s.EditAs(ledger.SlowEdit, control)
	s.SettleUnprobed()
}
