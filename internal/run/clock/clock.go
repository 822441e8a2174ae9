// Package clock is the time of the operators. It runs as the machine's does, and is moved on while they and
// the cluster are all asleep, where that is possible and safe. docs/clock.md has the method.
package clock

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/handsoff-e2e/handsoff/internal/base/process"
	"github.com/handsoff-e2e/handsoff/internal/cluster"
	"github.com/handsoff-e2e/handsoff/internal/ledger/history"
)

const (
	// Pass waits for a span's Early in real time, but within these.
	shortestSleep, longestSleep = 5 * time.Millisecond, 100 * time.Millisecond
	// A timer that is due within imminent may fire during a jump, and set a deadline that the jump uses up.
	// So that jump is no longer than hiccup, which any busy machine could cause too.
	imminent, hiccup = 2 * time.Millisecond, 100 * time.Millisecond
)

// Clock implements history.Clock. It is safe for concurrent use.
type Clock struct {
	machine history.Clock
	ahead   atomic.Int64
	// holds counts the requests in flight, and whatever else the clock must wait for.
	holds   atomic.Int64
	callers sync.Map

	mu sync.Mutex
	// cluster is nil for a clock that is never moved.
	cluster cluster.Clock
	trees   []*tree
	sockets sockets
	// obstacle is the latest reason not to move that lies with an operator.
	obstacle string
	// alarms are the times at which a Sleep ends.
	alarms []*alarm
	// movedAt is the real time of the last jump, at which each program began its wait anew.
	movedAt time.Time
	// used is the CPU time of the operators and the cluster at the last look.
	used time.Duration
}

type alarm struct {
	at   time.Duration
	ring context.CancelFunc
}

// New puts a Clock in the place of the journal's own.
func New(journal *history.Journal) *Clock {
	c := &Clock{machine: journal.Clock}
	journal.Clock = c
	return c
}

// MoveWith lets it be moved, together with a cluster's. That must come before any Follow.
func (c *Clock) MoveWith(other cluster.Clock) { c.cluster = other }

// Now implements history.Clock.
func (c *Clock) Now() time.Duration { return c.machine.Now() + c.Ahead() }

// Ahead implements history.Clock.
func (c *Clock) Ahead() time.Duration { return time.Duration(c.ahead.Load()) }

// Hold keeps it from being moved until release.
func (c *Clock) Hold() (release func()) {
	c.holds.Add(1)
	return sync.OnceFunc(func() { c.holds.Add(-1) })
}

// Sleep waits for time that others let pass, or for ctx to end.
func (c *Clock) Sleep(ctx context.Context, length time.Duration) {
	ctx, ring := context.WithTimeout(ctx, length)
	defer ring()
	own := &alarm{at: c.Now() + length, ring: ring}
	c.mu.Lock()
	c.alarms = append(c.alarms, own)
	c.mu.Unlock()
	<-ctx.Done()
	c.mu.Lock()
	defer c.mu.Unlock()
	c.alarms = slices.DeleteFunc(c.alarms, func(other *alarm) bool { return other == own })
}

// Span is a time that is to pass.
type Span struct {
	// It ends by Until. A timer that is due before Early may wait for that, and a later one ends it.
	Early, Until time.Duration
	// IsCurrent reports whether nothing has happened since those were chosen.
	IsCurrent func() bool
	// SparesControllers leaves the timers of the cluster's controllers where they are.
	SparesControllers bool
}

// Pass lets some of a span pass, and reports whether it did so by a jump. It returns early if something may have happened.
func (c *Clock) Pass(span Span) (jumped bool) {
	now := c.Now()
	end := time.Now().Add(min(longestSleep, span.Until-now, max(shortestSleep, span.Early-now)))
	c.mu.Lock()
	canMove := c.cluster != nil && c.awaitSleep(end) && c.isClear()
	if jumped = canMove && span.IsCurrent() && c.jump(span); jumped {
		c.awaitSleep(time.Now().Add(longestSleep))
	}
	c.mu.Unlock()
	if !canMove {
		time.Sleep(time.Until(end))
	}
	return jumped
}

func (c *Clock) jump(span Span) bool {
	programs, due := c.programs(), span.Until-c.Now()
	for _, each := range programs {
		due = min(due, each.readTimer())
	}
	// This comes last, as all that happens after it must be harmless.
	if !c.isAsleep() {
		return false
	}
	for _, t := range c.trees {
		t.sleptAt = t.work()
	}
	now := c.Now()
	length := min(max(due, span.Early-now), span.Until-now)
	if slices.ContainsFunc(programs, func(each *program) bool { return each.timer.Length < time.Since(c.movedAt)+imminent }) {
		length = min(length, hiccup)
	}
	for _, each := range c.alarms {
		length = min(length, each.at-now)
	}
	jump := cluster.Jump{TimeOfDay: max(0, length)}
	if !span.SparesControllers {
		jump.Timers = jump.TimeOfDay
	}
	c.advance(programs, jump)
	return true
}

// advance sets the programs' clocks first, and wakes them last. So no timestamp that they see is from the future.
func (c *Clock) advance(programs []*program, jump cluster.Jump) {
	c.ahead.Add(int64(jump.TimeOfDay))
	for _, each := range programs {
		each.advance(c.Ahead(), jump.TimeOfDay)
	}
	_ = c.cluster.Advance(jump) // It has been tested, so the cluster has ended. That ends the run.
	c.movedAt = time.Now()
	for _, each := range programs {
		each.timer.Wake()
	}
	for _, each := range c.alarms {
		if each.at <= c.Now() {
			each.ring()
		}
	}
}

// awaitSleep reports whether all fell asleep before the end.
func (c *Clock) awaitSleep(end time.Time) bool {
	for naps := 1; c.holds.Load() > 0 || c.hasWorked() || !c.isAsleep(); naps = min(naps+1, 8) {
		if time.Now().After(end) {
			return false
		}
		c.mu.Unlock()
		for range naps {
			process.Nap()
		}
		c.mu.Lock()
	}
	return true
}
