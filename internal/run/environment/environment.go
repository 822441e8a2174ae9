// Package environment holds what an operator is tried in: a cluster, the harness's client and observer,
// and a recorder for each operator. Both `handsoff run` and `handsoff init` use it.
package environment

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/handsoff-e2e/handsoff/internal/base/concurrently"
	"github.com/handsoff-e2e/handsoff/internal/cluster"
	"github.com/handsoff-e2e/handsoff/internal/cluster/audit"
	"github.com/handsoff-e2e/handsoff/internal/judge/evidence"
	"github.com/handsoff-e2e/handsoff/internal/ledger"
	"github.com/handsoff-e2e/handsoff/internal/ledger/history"
	"github.com/handsoff-e2e/handsoff/internal/profile"
	"github.com/handsoff-e2e/handsoff/internal/record/podrecorder"
	"github.com/handsoff-e2e/handsoff/internal/record/recorder"
	"github.com/handsoff-e2e/handsoff/internal/run/clock"
	"github.com/handsoff-e2e/handsoff/internal/run/fixture"
	"github.com/handsoff-e2e/handsoff/internal/run/launcher"
)

// Environment is used in this order: Start, Launch, Stop. Stop undoes whatever the others got as far as doing.
type Environment struct {
	// ID is short, and tells what this run makes from what another does.
	ID      string
	Profile *profile.Profile
	// Host.Fail must end the context that the other methods are given.
	Host    cluster.Host
	Journal *history.Journal
	Clock   *clock.Clock
	// Keep leaves the cluster running after Stop.
	Keep bool
	// Disturb, if set, gets each request of the operator under test. See sink.Sink.
	Disturb func(ledger.Request) (recorder.Fault, error)
	// OnClusterUp and OnClusterReady, if set, are called when the provider's Up has returned, and when its Ready has succeeded.
	OnClusterUp, OnClusterReady func()

	// Access is set by StartCluster, and Factory by Connect.
	Access  cluster.Access
	Factory *fixture.Factory

	provider cluster.Provider
	// operators holds the one under test, and then its neighbours.
	operators []*operator
	// earlier is the earlier release, from its build to its removal.
	earlier *earlierRelease
	// recorders returns once the cluster is ready and every operator has its recorder.
	recorders func() error
	// site is set by then.
	site podrecorder.Site
	// down is set while the harness acts with the operator stopped.
	down atomic.Bool
	// commandsServeWebhooks is set once a webhook may answer although no pod can run.
	commandsServeWebhooks atomic.Bool
	closed                sync.Once

	auditMu sync.Mutex
	audit   *audit.Reader
}

// Start does all that comes before Launch. A caller with work to do in between makes the same calls itself.
func (e *Environment) Start(ctx context.Context) error {
	for _, step := range []func(context.Context) error{e.StartCluster, e.Connect, e.Install} {
		if err := step(ctx); err != nil {
			return err
		}
	}
	return e.AwaitRecorders()
}

// StartCluster builds the operators while the cluster starts.
func (e *Environment) StartCluster(ctx context.Context) error {
	e.provider = providerFor(e.Profile, e.Keep)
	specs := e.Profile.Operators()
	for i, each := range launcher.For(specs, e.Host, e.Journal, e.Clock) {
		e.operators = append(e.operators, &operator{spec: specs[i], launcher: each})
	}
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error { return Blame(ledger.ClusterUp, e.bringUp(ctx)) })
	group.Go(func() error { return Blame(ledger.OperatorDeployed, e.build(ctx)) })
	return group.Wait()
}

// Connect makes the Factory, whose observer lasts until ctx ends.
func (e *Environment) Connect(ctx context.Context) error {
	return Blame(ledger.ClusterUp, e.connect(ctx))
}

// Install applies `setup`, and what each operator needs before it starts. The recorders start in the background.
func (e *Environment) Install(ctx context.Context) error {
	e.beginRecorders(ctx)
	return Blame(ledger.OperatorDeployed, e.install(ctx))
}

func (e *Environment) beginRecorders(ctx context.Context) {
	if e.recorders == nil {
		e.recorders = sync.OnceValue(func() error { return e.startRecorders(ctx) })
		go e.recorders() //nolint:errcheck // AwaitRecorders asks for the result.
	}
}

// AwaitRecorders returns once the cluster is ready and every operator has its recorder.
func (e *Environment) AwaitRecorders() error { return e.recorders() }

// Launch starts the operators. It returns long before they work.
func (e *Environment) Launch(ctx context.Context) error {
	if marker := e.Factory.Marker; marker != nil {
		e.Host.Logs.Open(e.Profile.Operator.Name).Search(marker.Find, func(line int, encoding string) {
			e.Journal.Record(ledger.Entry{Leak: &ledger.Leak{Line: line, Marker: encoding}})
		})
	}
	e.recordPanics()
	// The operator's first writes may have to pass the webhooks of a neighbour.
	var first, rest []*operator
	for _, o := range e.operators {
		if o.webhooks != nil {
			e.commandsServeWebhooks.Store(true)
		}
		if o != e.underTest() && o.webhooks != nil {
			first = append(first, o)
		} else {
			rest = append(rest, o)
		}
	}
	start := func(o *operator) error { return e.failOn(ledger.OperatorDeployed, o.start(ctx)) }
	if err := concurrently.Each(first, start); err != nil {
		return err
	}
	return concurrently.Each(rest, start)
}

// RecordGenerated records where the credentials that the operator generated have gone. It must have stopped.
func (e *Environment) RecordGenerated() {
	e.Factory.Observer.Generated.Finish(e.Host.Logs.Open(e.Profile.Operator.Name).Unmasked())
}

// Started reports whether there may be a cluster to stop.
func (e *Environment) Started() bool { return e.provider != nil }

// CloseOperators ends the operators and their recorders for good. Install's context must have ended.
func (e *Environment) CloseOperators() {
	e.closed.Do(func() {
		if e.recorders != nil {
			_ = e.recorders() // Its failure has ended the run.
		}
		if e.earlier != nil {
			e.earlier.close()
		}
		for _, o := range e.operators {
			o.close()
		}
	})
}

// DumpLogs adds the cluster's logs to the Host's.
func (e *Environment) DumpLogs(ctx context.Context) error { return e.provider.Dump(ctx) }

// Stop closes the operators, and takes down the cluster or what the run made in it.
func (e *Environment) Stop(ctx context.Context) error {
	if !e.Started() {
		return nil
	}
	e.CloseOperators()
	return errors.Join(e.sweep(ctx), e.provider.Down())
}

// Broken reports whether the operator is gone, or the ledger is incomplete.
func (e *Environment) Broken() bool { return history.Read(e.Journal, evidence.Broken) != "" }

// failOn ends the run at once for an error in the background, which a later step would otherwise be the first to see.
func (e *Environment) failOn(step string, err error) error {
	err = Blame(step, err)
	if err != nil {
		e.Host.Fail(err)
	}
	return err
}
