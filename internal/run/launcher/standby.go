package launcher

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/handsoff-e2e/handsoff/internal/base/logs"
	"github.com/handsoff-e2e/handsoff/internal/cluster/kube"
	"github.com/handsoff-e2e/handsoff/internal/ledger/policy"
	"github.com/handsoff-e2e/handsoff/internal/profile"
	"github.com/handsoff-e2e/handsoff/internal/record/recorder"
)

// UnansweredError says that a command does not serve its webhooks, without which the run cannot go on. It may only be slow.
type UnansweredError struct{ error }

// ServesWebhooks is known after Install.
func (c *Command) ServesWebhooks() bool { return c.webhook != nil && len(c.webhook.ports) > 0 }

// InstallWebhooks has the API server call them from now on. Start does that at the latest.
func (c *Command) InstallWebhooks(ctx context.Context) error {
	if c.release == nil {
		return nil
	}
	return c.release.installWebhooks(ctx, c.factory)
}

// StandBy starts a replica whose start and stop the ledger does not show, and returns once its webhooks answer.
// It returns neither stop nor an error if stuck, which is told how long it has slept, says that they never will.
func (c *Command) StandBy(ctx context.Context, endpoint recorder.Endpoint, stuck func(time.Duration) bool) (stop func(), err error) {
	log := c.host.Logs.Open(c.operator.Name + "-standby")
	prepared, err := c.prepare(endpoint, log)
	if err != nil {
		return nil, err
	}
	tree, err := c.spawn(prepared)
	if err != nil {
		return nil, UnansweredError{fmt.Errorf("%s did not start: %w", c.operator.Name, err)}
	}
	awakeAt := time.Now()
	answers, err := c.awaitWebhooks(ctx, log, func() bool {
		if !tree.Supervisor().IsAsleep() {
			awakeAt = time.Now()
		}
		return isClosed(tree.Done()) || stuck(time.Since(awakeAt))
	})
	if !answers && isClosed(tree.Done()) {
		return nil, UnansweredError{fmt.Errorf("%s did not keep running (%s%s); its log ends:\n%s",
			c.operator.Name, tree.Exit().Status, c.inClusterAdvice(log.Tail()), log.Tail())}
	}
	if !answers {
		tree.Stop(0)
		return nil, err
	}

	var stopped atomic.Bool
	go func() {
		<-tree.Done()
		if !stopped.Load() {
			c.recordExit(tree.Exit().Status+", as a standby replica", log.Tail())
		}
	}()
	return func() {
		stopped.Store(true)
		tree.Stop(0)
	}, nil
}

var errGivenUp = errors.New("given up")

// awaitWebhooks returns false with no error if it was told to give up.
func (c *Command) awaitWebhooks(ctx context.Context, log *logs.Log, giveUp func() bool) (answers bool, err error) {
	err = kube.Eventually(ctx, c.factory.Profile.Policy.Pace(policy.NoWatch).Timeout, func(ctx context.Context) error {
		err := c.webhook.answers(ctx)
		if err != nil && giveUp() {
			return kube.Final(errGivenUp)
		}
		return err
	})
	switch {
	case err == nil || ctx.Err() != nil:
		return err == nil, context.Cause(ctx)
	case errors.Is(err, errGivenUp):
		return false, nil
	}
	return false, UnansweredError{fmt.Errorf("the webhooks of %s do not answer (%w); have it listen on %s, or set `webhooks: false`; its log ends:\n%s",
		c.operator.Name, err, profile.WebhookPortVariable, log.Tail())}
}
