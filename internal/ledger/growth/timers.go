package growth

import (
	"slices"
	"sort"
	"time"

	"github.com/handsoff-e2e/handsoff/internal/ledger"
	"github.com/handsoff-e2e/handsoff/internal/ledger/history"
)

// Firings is how often a timer must have added to a size, so that a history with a cap of 100 has levelled off.
const Firings = 130

// Timed is Growth over a time with no input. Each skip after which the operator changed something counts as an edit.
type Timed struct {
	Growth
	LastFired time.Duration
}

// OverTimers follows a control through the skips at the end of a run.
func OverTimers(h *history.History, c *history.Copy) (timed Timed) {
	if len(h.Skips) == 0 || c.Role == ledger.Decoy || !c.Self.Exists() {
		return timed
	}
	var rests []int
	round := h.RoundOf(h.Skips[0].Seq)
	for _, w := range h.OwnWrites(h.Writes[sort.Search(len(h.Writes), func(i int) bool { return h.Writes[i].Seq > h.Skips[0].Seq }):]) {
		isOwn := w.SoleCopy() == nil || slices.Contains(w.Concerns, c)
		if isOwn && round.Holds(w.Seq) && !w.Object.IsEvent() && !w.Object.IsLease() && w.Alters() {
			rests, timed.LastFired = append(rests, h.Skips[h.SkipsBefore(w.Seq)-1].Seq), w.At
		}
	}
	end := round.Ended.Seq
	if end == 0 {
		end = h.Last.Seq + 1
	}
	timed.Growth = measureAt(h, c, ledger.TimerRound, slices.Compact(rests), end)
	return timed
}

// HasNewChildren reports whether the timer has made objects. That may be work which is due, and a list of them rightly grows.
func (t Timed) HasNewChildren() bool {
	return slices.ContainsFunc(t.Trends, func(trend Trend) bool {
		return trend.Of == Content && len(trend.rises) > 0 && trend.rises[0].bytes > Slack && slices.ContainsFunc(trend.Writes[len(trend.Writes)/2:], (*history.Write).Created)
	})
}
