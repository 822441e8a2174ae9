package repetition

import (
	"slices"
	"time"

	"github.com/handsoff-e2e/handsoff/internal/base/lists"
	"github.com/handsoff-e2e/handsoff/internal/ledger"
	"github.com/handsoff-e2e/handsoff/internal/ledger/history"
)

const (
	// Tries within onePass may be those of one reconcile.
	onePass = 50 * time.Millisecond
	// After backOffPasses a work queue's back-off, which starts at 5 ms, is at 20 s. Before that its own rate limit may set the pace.
	backOffPasses = 12
	// A retry is hasty if it comes within one hasteShare of a window.
	hasteShare = 5
	// steadyPauses of one length show a fixed interval.
	steadyPauses = 3
)

// Retries are the writes that the recorder has refused for a starved control, as a quota would.
type Retries struct {
	Writes []*history.Write
	// pauses are those between the reconciles.
	pauses []time.Duration
	// firstTook is the time from the creation to the first try, which a try that waits for nothing but its turn takes too.
	firstTook, window time.Duration
}

// RetriesOf returns none for any other copy. It leaves out those of a later process, which begins its back-off anew.
func RetriesOf(h *history.History, c *history.Copy) Retries {
	r, passBegan := Retries{window: h.Policy.Pace(c.Watch).Window}, c.At
	refused := lists.Where(h.OwnWrites(c.Writes), func(w *history.Write) bool {
		return c.Role == ledger.StarvedControl && w.Response.Injected && w.SoleCopy() == c && w.Process <= c.Seq
	})
	for _, w := range ofOneChild(refused) {
		switch {
		case r.Writes == nil:
			r.firstTook, passBegan = w.At-c.At, w.At
		case w.At-passBegan >= onePass:
			r.pauses, passBegan = append(r.pauses, w.At-passBegan), w.At
		}
		r.Writes = append(r.Writes, w)
	}
	return r
}

// ofOneChild takes the name that was tried most, as each child may have a back-off of its own. Names that never recur are made up for one child.
func ofOneChild(tries []*history.Write) []*history.Write {
	var most []*history.Write
	for _, alike := range lists.GroupBy(tries, func(w *history.Write) string { return w.Object.Name }) {
		if len(alike) > len(most) {
			most = alike
		}
	}
	if len(most) == 1 {
		return tries
	}
	return most
}

// Span is the time from the first to the last.
func (r Retries) Span() time.Duration { return r.Writes[len(r.Writes)-1].At - r.Writes[0].At }

// AreHasty reports whether they still came quickly when any back-off would long have slowed them, and did so for most of a window.
func (r Retries) AreHasty() bool {
	var lasted time.Duration
	for i, pause := range r.pauses {
		if lasted += pause; pause >= r.window/hasteShare {
			lasted = 0
		}
		if i >= backOffPasses && lasted >= r.window-r.window/hasteShare {
			return true
		}
	}
	return false
}

// Interval returns the pause that they have kept to within a tenth from the start, or 0. A back-off with a cap has none.
func (r Retries) Interval() time.Duration {
	if len(r.pauses) < steadyPauses {
		return 0
	}
	last := r.pauses[len(r.pauses)-1]
	// The operator's own writes wake it for its first tries.
	for _, pause := range r.pauses[len(r.pauses)-steadyPauses:] {
		if (pause-last).Abs() > last/10 || pause < max(r.window/hasteShare, 2*r.firstTook) {
			return 0
		}
	}
	if slices.ContainsFunc(r.pauses, func(pause time.Duration) bool { return pause > last/3 && pause < last*2/3 }) {
		return 0
	}
	return last
}

// MayYetBackOff reports whether they keep an even pace, and are too few for a verdict.
func (r Retries) MayYetBackOff(now time.Duration) bool {
	if len(r.pauses) == 0 || r.AreHasty() || r.Interval() > 0 || len(r.pauses) > 2*backOffPasses && r.Span() > 2*r.window {
		return false
	}
	last, silence := r.pauses[len(r.pauses)-1], now-r.Writes[len(r.Writes)-1].At
	hasGrown := len(r.pauses) > 1 && last > r.window/hasteShare && 2*last > 3*r.pauses[len(r.pauses)-2] && 2*last < 5*r.pauses[len(r.pauses)-2]
	return !hasGrown && last <= r.window && 2*silence <= 3*last+r.window/hasteShare
}
