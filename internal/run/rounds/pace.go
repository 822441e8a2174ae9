package rounds

import "time"

// These are all the times in a wait that neither the profile sets nor the operator teaches.
const (
	// minPause is the least time in which nothing must happen.
	minPause = 40 * time.Millisecond
	// margin is how much longer than on the first control the operator may take.
	margin = 1.5
	// recentGaps is how many gaps between its requests show an operator's own rate limit.
	recentGaps = 8
	// throttledGaps of those make a pause, since requests that only repeat use up the rate too. The wait refills the client's bucket, so it costs little.
	throttledGaps = 4
	// longPause is the least while a workload or an event is still on its way.
	longPause = time.Second
	// shortPause is the least in a round that touches only decoys, where no answer shows that the operator is through.
	shortPause = 250 * time.Millisecond
	// busyTimeouts times limits.timeout ends a round in which something keeps happening.
	busyTimeouts = 5
	// A wait looks again, and a timer may be late, by one lateShare of the time for which the operator has asked nothing.
	lateShare = 8
	// While limits.idle passes that is one skipShare, and there are leastSkips or more.
	skipShare, leastSkips = 4, 40
)

// StopGrace is how long an operator has to end on SIGTERM.
const StopGrace = 5 * time.Second

func withMargin(usual time.Duration) time.Duration { return time.Duration(margin * float64(usual)) }
