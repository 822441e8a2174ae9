package kept

import (
	"context"

	"github.com/handsoff-e2e/handsoff/internal/base/process"
	"github.com/handsoff-e2e/handsoff/internal/base/rpccall"
	"github.com/handsoff-e2e/handsoff/internal/cluster"
)

// clock implements cluster.Clock. Only an ancestor may write to a process, so the daemon does that.
type clock struct {
	*Cluster
	processes []process.ID
}

func (c clock) Test(ctx context.Context) error {
	_, err := rpccall.Do[rpccall.None](ctx, c.daemon, serviceName+".TestClock", rpccall.None(false))
	return err
}

func (c clock) Advance(jump cluster.Jump) error {
	return c.daemon.Call(serviceName+".AdvanceClock", jump, new(rpccall.None))
}

func (c clock) Processes() []process.ID { return c.processes }

// TestClock is cluster.Clock's Test.
func (d *daemon) TestClock(rpccall.None, *rpccall.None) error { return d.cluster.Clock.Test(d.life) }

// AdvanceClock is its Advance.
func (d *daemon) AdvanceClock(jump cluster.Jump, _ *rpccall.None) error {
	return d.cluster.Clock.Advance(jump)
}
