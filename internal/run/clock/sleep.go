package clock

import (
	"os"
	"runtime/metrics"
	"slices"
	"time"

	"github.com/handsoff-e2e/handsoff/internal/base/process"
)

var self = process.ID(os.Getpid())

// isAsleep reports whether no request is in flight, and no thread of an operator, the cluster or the harness has work.
// A message on its way makes a thread ready to run. One that ran between two looks has used CPU time.
func (c *Clock) isAsleep() bool {
	if c.holds.Load() > 0 || hasOtherGoroutines() {
		return false
	}
	others := c.others()
	before := cpuTime(others)
	// The thread that looks is one.
	return self.Running(2) < 2 && !slices.ContainsFunc(others, isRunning) && cpuTime(others) == before && !hasOtherGoroutines() && c.holds.Load() == 0
}

// hasWorked is a much cheaper sign that some are awake: they have used the CPU since the last call.
func (c *Clock) hasWorked() bool {
	before := c.used
	c.used = cpuTime(c.others())
	return c.used != before
}

func (c *Clock) others() []process.ID {
	others := slices.DeleteFunc(slices.Clone(c.cluster.Processes()), func(id process.ID) bool { return id == self })
	for _, each := range c.trees {
		others = append(others, each.members...)
	}
	return others
}

func hasOtherGoroutines() bool {
	samples := []metrics.Sample{{Name: "/sched/goroutines/runnable:goroutines"}, {Name: "/sched/goroutines/running:goroutines"}}
	metrics.Read(samples)
	return samples[0].Value.Uint64()+samples[1].Value.Uint64() > 1
}

func isRunning(id process.ID) bool { return id.Running(1) > 0 }

func cpuTime(ids []process.ID) (sum time.Duration) {
	for _, id := range ids {
		sum += id.CPUTime()
	}
	return sum
}
