// Package launcher runs an unmodified operator so that it talks to a recorder.
package launcher

import (
	"context"
	"fmt"
	"os/exec"
	"time"

	"github.com/handsoff-e2e/handsoff/internal/base/process"
	"github.com/handsoff-e2e/handsoff/internal/cluster"
	"github.com/handsoff-e2e/handsoff/internal/ledger"
	"github.com/handsoff-e2e/handsoff/internal/ledger/history"
	"github.com/handsoff-e2e/handsoff/internal/profile"
	"github.com/handsoff-e2e/handsoff/internal/profile/render"
	"github.com/handsoff-e2e/handsoff/internal/record/recorder"
	"github.com/handsoff-e2e/handsoff/internal/run/clock"
	"github.com/handsoff-e2e/handsoff/internal/run/fixture"
)

// Launcher runs one operator, and records in the ledger when it starts and ends.
type Launcher interface {
	// Build does what needs no cluster, and may run while that starts.
	Build(ctx context.Context) error
	// Install makes what must be there before the operator is, and returns the users that it will act as.
	Install(ctx context.Context, factory *fixture.Factory, forHooks StartRecorder) (users []string, err error)
	// Start returns once the operator has been launched, which may be long before it works.
	Start(ctx context.Context, endpoint recorder.Endpoint) error
	// Stop ends the operator, by force once grace has passed. It may be started again.
	Stop(grace time.Duration) error
}

// For returns a launcher for each of a profile's operators. They must be installed in that order.
func For(operators []profile.Operator, host cluster.Host, journal *history.Journal, clock *clock.Clock) (launchers []Launcher) {
	releases, ports := make([]release, len(operators)), portOwners{}
	for i, operator := range operators {
		b := base{operator: operator, host: host, journal: journal, clock: clock}
		if operator.InCluster() {
			launchers = append(launchers, &shipped{base: b})
			continue
		}
		c := &Command{base: b, portOwners: ports}
		if operator.Replaces != nil {
			c.release = &releases[i]
			if operator.Replaces.Borrowed {
				c.release = &releases[0]
			}
			c.release.commands = append(c.release.commands, c)
		}
		launchers = append(launchers, c)
	}
	return launchers
}

type base struct {
	operator profile.Operator
	host     cluster.Host
	journal  *history.Journal
	clock    *clock.Clock
}

// Build runs the profile's `build` command, in the user's own environment.
func (b base) Build(ctx context.Context) error {
	if len(b.operator.Build) == 0 {
		return nil
	}
	b.host.Progress("build    " + b.operator.Name)
	log := b.host.Logs.Open(b.operator.Name + "-build")
	cmd, err := b.program(b.operator.Build)
	if err != nil {
		return err
	}
	cmd.Stdout, cmd.Stderr = log, log
	if err := process.RunTree(ctx, cmd); err != nil {
		return fmt.Errorf("building %s: %w; the output ends:\n%s", b.operator.Name, err, log.Tail())
	}
	return nil
}

// render returns what the operator ships. A chart is rendered again, now that the cluster can be asked what it serves.
func (b base) render(factory *fixture.Factory) (render.Install, error) {
	if b.operator.RenderFor == nil {
		return b.operator.Install, nil
	}
	capabilities, err := render.Discover(factory.Client.Typed.Discovery())
	if err != nil {
		return render.Install{}, fmt.Errorf("asking what the cluster serves, for the chart of %s: %w", b.operator.Name, err)
	}
	return b.operator.RenderFor(capabilities)
}

func (b base) program(words []string) (*exec.Cmd, error) {
	path, err := profile.FindProgram(b.operator.Dir, words[0])
	if err != nil {
		return nil, b.operator.Position.Errorf("%v", err)
	}
	cmd := exec.Command(path, words[1:]...)
	cmd.Dir = b.operator.Dir
	return cmd, nil
}

func (b base) record(event ledger.Process) {
	event.Operator, event.Earlier = b.operator.Name, b.operator.Precedes != ""
	b.journal.Record(ledger.Entry{Process: &event})
}
