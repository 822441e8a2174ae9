package history

import (
	"context"
	"time"
)

// Condition names what is still missing, or returns "" when it holds.
type Condition func(h *History, now time.Duration) string

const (
	// recheck serves conditions that come true as time passes. A young wait looks sooner.
	recheck = 10 * time.Millisecond
	// Between two looks a wait pauses for pauseFactor times as long as one took, which leaves the CPU to the cluster.
	pauseFactor                 = 32
	shortestPause, longestPause = time.Millisecond, 250 * time.Millisecond
)

// Await returns "" once the condition holds, or else what was missing when ctx ended.
func (j *Journal) Await(ctx context.Context, condition Condition) string {
	first := j.Now()
	var took, tookBefore time.Duration
	for {
		// The time is read first, so that the History holds all that happened up to it.
		changed, now := j.nextChange(), j.Now()
		missing := Read(j, func(h *History) string {
			defer func(began time.Time) { took, tookBefore = time.Since(began), took }(time.Now())
			return condition(h, now)
		})
		if missing == "" || ctx.Err() != nil {
			return missing
		}
		// One slow look may have been the scheduler's doing.
		select {
		case <-time.After(min(longestPause, max(shortestPause, pauseFactor*min(took, tookBefore)))):
		case <-ctx.Done():
		}
		select {
		case <-changed:
		case <-time.After(min(max(shortestPause, (now-first)/8), recheck)):
		case <-ctx.Done():
		}
	}
}
