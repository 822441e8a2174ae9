package clock

import (
	"slices"
	"sync"
	"sync/atomic"
	"time"
)

// longestRequest is the most that one request adds to an operator's work. The rest of its time is a slow machine's.
const longestRequest = 10 * time.Millisecond

// Caller is the Clock as one operator's recorder uses it.
type Caller struct {
	*Clock
	inFlight, waited atomic.Int64
}

// For returns an operator's Caller.
func (c *Clock) For(operator string) *Caller {
	caller, _ := c.callers.LoadOrStore(operator, &Caller{Clock: c})
	return caller.(*Caller)
}

// Hold is for the time in which one of its requests has no answer.
func (c *Caller) Hold() (release func()) {
	began, releaseClock := time.Now(), c.Clock.Hold()
	c.inFlight.Add(1)
	return sync.OnceFunc(func() {
		c.waited.Add(int64(min(time.Since(began), longestRequest)))
		c.inFlight.Add(-1)
		releaseClock()
	})
}

// Awake returns how long an operator has worked since it was last seen asleep, and whether it is so now. Its work is
// its CPU time and its waits for the API server. One in a pod, or on a system with no /proc, is taken to be asleep.
func (c *Clock) Awake(operator string) (worked time.Duration, isAsleep bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	i := slices.IndexFunc(c.trees, func(t *tree) bool { return t.operator == operator })
	if i < 0 {
		return 0, true
	}
	t := c.trees[i]
	// A request in flight is by far the cheapest sign.
	isAsking := t.caller.inFlight.Load() > 0 && len(t.members) > 0
	if !isAsking && len(t.list()) == 0 {
		return 0, true
	}
	before := t.work()
	if before != t.worked {
		t.worked, t.workedAt = before, time.Now()
	}
	worked, still := max(0, before-t.sleptAt), time.Since(t.workedAt)
	// An answer may be on its way out of the recorder. The longer it has worked, the likelier a still moment is only that.
	isBrief := worked > longestRequest && still < worked/10
	mayGetAnswer := isAsking || still < hiccup && (isBrief || hasOtherGoroutines() || self.Running(2) > 1)
	if mayGetAnswer || t.caller.inFlight.Load() > 0 || slices.ContainsFunc(t.members, isRunning) || t.work() != before {
		return worked, false
	}
	t.sleptAt = before
	return 0, true
}

func (t *tree) work() time.Duration {
	return cpuTime(t.members) + time.Duration(t.caller.waited.Load())
}
