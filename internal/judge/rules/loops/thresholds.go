package loops

import (
	"time"
)

const (
	// futileRounds is how many rounds that get nowhere make a loop, beyond those that real changes account for.
	futileRounds = 3
	// Rounds that each do something new may be real work, so there must be busyRounds of them, over busyWindows windows.
	busyRounds  = 10
	busyWindows = 3
	// slowedRounds replaces those where the recorder has made the rounds last. Only timestamps can then start a loop.
	slowedRounds = 4
	// roundsPerWindow decides how close two writes must be to count as one round.
	roundsPerWindow = 50
	// SlowRound is how long the recorder holds back a reply to make a round outlast a timestamp's second.
	SlowRound = 1100 * time.Millisecond
)

// replyTime is how soon after one of the operator's changes another writer's is taken to be a reply, and not a new input.
const replyTime = 500 * time.Millisecond

// firstRetry is the pause at which a work queue's back-off starts.
const firstRetry = 5 * time.Millisecond

// maxQueued bounds how many earlier events are taken to be still in the operator's queue, as it may have merged them.
const maxQueued = 4

// A loop is watched until it is beyond doubt.
const (
	// hiddenRetries is how many retries a queue can make look steady: from 5 ms, the pauses then reach seconds.
	hiddenRetries = 9
	// endlessFactor times limits.writesPerChange is more than any change explains.
	endlessFactor = 3
)

// No leader renews its lock more often than quickestRenewal, and no timestamp is longer than timestampBytes.
const (
	quickestRenewal = 500 * time.Millisecond
	timestampBytes  = 60
)

// A heartbeat may come twice as often as declared, since its own event may draw a second write, and a few at once.
const (
	heartbeatSlack = 2
	heartbeatBurst = 3
)

// horizon is the longest pause within a loop. It leaves room for a timer as long as the window, and for two slow rounds.
func horizon(window time.Duration) time.Duration { return max(window*5/4, 2*SlowRound+SlowRound/2) }
