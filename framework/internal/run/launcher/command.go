package launcher

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/handsoff-e2e/handsoff/framework/internal/base/process"
	"github.com/handsoff-e2e/handsoff/framework/internal/ledger"
	"github.com/handsoff-e2e/handsoff/framework/internal/record/recorder"
	"github.com/handsoff-e2e/handsoff/framework/internal/run/fixture"
)

// command runs an operator as a process on this machine.
type command struct {
	base
	identity fixture.Identity
	running  *life
}

// Build also shows that the command is then there.
func (c *command) Build(ctx context.Context) error {
	if err := c.base.Build(ctx); err != nil {
		return err
	}
	_, err := c.program(c.operator.Command)
	return err
}

// Install gives the operator an account of its own.
func (c *command) Install(ctx context.Context, factory *fixture.Factory) (users []string, err error) {
	c.identity, err = factory.Identity(ctx, c.operator)
	return []string{c.identity.User()}, err
}

// Start launches the command with a home and a kubeconfig of its own.
func (c *command) Start(_ context.Context, endpoint recorder.Endpoint) error {
	home, kubeconfig, err := makeHome(c.host.Dir, c.operator.Name, endpoint, c.identity)
	if err != nil {
		return fmt.Errorf("making a home for %s: %w", c.operator.Name, err)
	}
	port, err := process.FreePort()
	if err != nil {
		return err
	}
	variables := strings.NewReplacer("$(KUBECONFIG)", kubeconfig, "$(PORT)", port)

	cmd, err := c.program(c.operator.Command)
	if err != nil {
		return err
	}
	for i, word := range cmd.Args {
		cmd.Args[i] = variables.Replace(word)
	}
	cmd.Env = environment(cmd.Environ(), home, kubeconfig)
	for name, value := range c.operator.Env {
		cmd.Env = append(cmd.Env, name+"="+variables.Replace(value))
	}
	relays, err := avoidProxies(cmd, endpoint.Address)
	if err != nil {
		return fmt.Errorf("keeping %s's way to the recorder clear of the proxy: %w", c.operator.Name, err)
	}
	log := c.host.Logs.Open(c.operator.Name)
	cmd.Stdout, cmd.Stderr = log, log

	c.record(ledger.Process{Event: ledger.Started})
	tree, err := process.StartTree(cmd)
	if err != nil {
		relays.close()
		c.record(ledger.Process{Event: ledger.Exited, Detail: err.Error()})
		return nil
	}
	c.running = &life{base: c.base, tree: tree, stop: make(chan time.Duration, 1), recorded: make(chan struct{})}
	go func(l *life) {
		defer close(l.recorded)
		defer relays.close()
		if status, exited := l.await(); exited {
			c.record(ledger.Process{Event: ledger.Exited, Detail: status, LogTail: log.Tail()})
		} else {
			c.record(ledger.Process{Event: ledger.Stopped})
		}
	}(c.running)
	return nil
}

// Stop sends each of the command's processes SIGTERM, and after grace SIGKILL. It returns once all are gone.
func (c *command) Stop(grace time.Duration) error {
	if c.running == nil {
		return nil
	}
	c.running.stop <- grace
	<-c.running.recorded
	c.running = nil
	return nil
}
