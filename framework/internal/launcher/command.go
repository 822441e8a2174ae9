package launcher

import (
	"context"
	"fmt"
	"os/exec"
	"strings"
	"sync/atomic"
	"time"

	"github.com/handsoff-e2e/handsoff/framework/internal/cluster"
	"github.com/handsoff-e2e/handsoff/framework/internal/history"
	"github.com/handsoff-e2e/handsoff/framework/internal/ledger"
	"github.com/handsoff-e2e/handsoff/framework/internal/process"
	"github.com/handsoff-e2e/handsoff/framework/internal/profile"
)

// Command runs an operator as a process on this machine.
type Command struct {
	Operator profile.Operator
	Host     cluster.Host
	Journal  *history.Journal

	running *life
}

type life struct {
	*process.Process
	stopping atomic.Bool
	recorded chan struct{}
}

// Build runs the profile's `build` command, in the user's own environment.
func (c *Command) Build(ctx context.Context) error {
	if len(c.Operator.Build) > 0 {
		log := c.Host.Logs.Open(c.Operator.Name + "-build")
		cmd, err := c.command(c.Operator.Build)
		if err != nil {
			return err
		}
		cmd.Stdout, cmd.Stderr = log, log
		if err := process.Run(ctx, cmd); err != nil {
			return fmt.Errorf("building %s: %w; the output ends:\n%s", c.Operator.Name, err, log.Tail())
		}
	}
	_, err := c.command(c.Operator.Command)
	return err
}

func (c *Command) command(words []string) (*exec.Cmd, error) {
	program, err := profile.FindProgram(c.Operator.Dir, words[0])
	if err != nil {
		return nil, c.Operator.Position.Errorf("%v", err)
	}
	cmd := exec.Command(program, words[1:]...)
	cmd.Dir = c.Operator.Dir
	return cmd, nil
}

// Start launches the command with a home and a kubeconfig of its own.
func (c *Command) Start(_ context.Context, access Access) error {
	home, kubeconfig, err := makeHome(c.Host.Dir, c.Operator.Name, access)
	if err != nil {
		return fmt.Errorf("making a home for %s: %w", c.Operator.Name, err)
	}
	port, err := process.FreePort()
	if err != nil {
		return err
	}
	variables := strings.NewReplacer("$(KUBECONFIG)", kubeconfig, "$(PORT)", port)

	cmd, err := c.command(c.Operator.Command)
	if err != nil {
		return err
	}
	for i, word := range cmd.Args {
		cmd.Args[i] = variables.Replace(word)
	}
	cmd.Env = environment(cmd.Environ(), home, kubeconfig)
	for name, value := range c.Operator.Env {
		cmd.Env = append(cmd.Env, name+"="+variables.Replace(value))
	}
	log := c.Host.Logs.Open(c.Operator.Name)
	cmd.Stdout, cmd.Stderr = log, log

	c.record(ledger.Process{Event: ledger.Started})
	started, err := process.Start(cmd)
	if err != nil {
		c.record(ledger.Process{Event: ledger.Exited, Detail: err.Error()})
		return nil
	}
	c.running = &life{Process: started, recorded: make(chan struct{})}
	go func(l *life) {
		defer close(l.recorded)
		if <-l.Done(); l.stopping.Load() {
			c.record(ledger.Process{Event: ledger.Stopped})
		} else {
			c.record(ledger.Process{Event: ledger.Exited, Detail: l.Outcome(), LogTail: log.Tail()})
		}
	}(c.running)
	return nil
}

// Stop sends the command's process group SIGTERM, and after grace SIGKILL.
func (c *Command) Stop(grace time.Duration) {
	if c.running == nil {
		return
	}
	c.running.stopping.Store(true)
	c.running.Stop(grace)
	<-c.running.recorded
	c.running = nil
}

func (c *Command) record(event ledger.Process) {
	event.Operator = c.Operator.Name
	c.Journal.Record(ledger.Entry{Process: &event})
}
