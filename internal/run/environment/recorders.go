package environment

import (
	"context"
	"log"

	"golang.org/x/sync/errgroup"

	"github.com/handsoff-e2e/handsoff/internal/base/concurrently"
	"github.com/handsoff-e2e/handsoff/internal/judge"
	"github.com/handsoff-e2e/handsoff/internal/ledger"
	"github.com/handsoff-e2e/handsoff/internal/ledger/policy"
	"github.com/handsoff-e2e/handsoff/internal/record/podrecorder"
	"github.com/handsoff-e2e/handsoff/internal/record/recorder"
	"github.com/handsoff-e2e/handsoff/internal/record/sink"
)

// runningRecorder runs where its operator does: in this process, or in a pod.
type runningRecorder interface {
	Endpoint() recorder.Endpoint
	EndWatch(request int)
	Resync(order recorder.Resync)
	Flush(ctx context.Context)
	Disconnect(ctx context.Context)
	Close() error
}

// startRecorders runs while the objects are seeded, and returns once the cluster is ready too.
func (e *Environment) startRecorders(ctx context.Context) error {
	var group errgroup.Group
	group.Go(func() error {
		err := e.provider.Ready(ctx)
		if err == nil && e.OnClusterReady != nil {
			e.OnClusterReady()
		}
		return e.failOn(ledger.ClusterUp, err)
	})
	group.Go(func() (err error) {
		if e.site, err = e.podSite(ctx); err == nil {
			err = concurrently.Each(e.operators, func(o *operator) error { return e.startRecorder(ctx, o) })
		}
		return e.failOn(ledger.OperatorDeployed, err)
	})
	return group.Wait()
}

func (e *Environment) startRecorder(ctx context.Context, o *operator) (err error) {
	plain := e.newSink(o.spec.Name)
	if o == e.underTest() {
		plain.Disturb, plain.UnderTest = e.Disturb, true
	} else if o.spec.Precedes != "" && !e.Access.Shared {
		plain.Disturb = e.shieldBystanders
	}
	to := downtimeSink{Sink: plain, operator: o, journal: e.Journal}

	var started runningRecorder
	if o.spec.InCluster() {
		started, err = e.deployRecorder(ctx, o.spec.Name, to)
	} else {
		config := e.recorderConfig(to)
		config.Clock = e.Clock.For(o.spec.Name)
		started, err = recorder.Start(config)
	}
	if err == nil {
		o.recorder = started
	}
	return err
}

// recorderConfig is for a recorder in this process.
func (e *Environment) recorderConfig(to recorder.Sink) recorder.Config {
	return recorder.Config{
		Upstream: e.Access.Admin, AuditPrefix: e.auditPrefix(), Sink: to, Tokens: e.Factory.Tokens,
		ErrorLog: log.New(e.Host.Logs.Open("recorder"), "", log.LstdFlags), Names: podrecorder.Names,
	}
}

// startHookRecorder gives a chart's hooks a recorder, which lasts as long as they run.
func (e *Environment) startHookRecorder(ctx context.Context, name string) (endpoint recorder.Endpoint, stop func(), err error) {
	// After this the nodes are ready, and have the recorder's image.
	if err := e.AwaitRecorders(); err != nil {
		return endpoint, nil, err
	}
	deployed, err := e.deployRecorder(ctx, name, sink.Hooks{Sink: e.newSink(name)})
	if err != nil {
		return endpoint, nil, err
	}
	return deployed.Endpoint(), func() {
		if ctx.Err() == nil {
			ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), e.Profile.Policy.Pace(policy.NoWatch).Timeout)
			defer cancel()
			deployed.Flush(ctx)
		}
		_ = deployed.Close() // The ledger has all that it saw.
	}, nil
}

func (e *Environment) deployRecorder(ctx context.Context, name string, to recorder.Sink) (runningRecorder, error) {
	return podrecorder.Deploy(ctx, e.site, name, podrecorder.Config{
		Sink: to, TokenPrefix: e.Factory.Tokens.Prefix(), AuditPrefix: e.auditPrefix(),
		Lost: func(cause string) { e.Journal.Record(ledger.Entry{Gap: &ledger.Gap{Operator: name, Cause: cause}}) },
	})
}

func (e *Environment) newSink(name string) *sink.Sink {
	f := e.Factory
	return &sink.Sink{
		Operator: name, Observer: f.Observer, Inventory: f.Inventory,
		Endangers: judge.Endangers, RunCondition: f.RunCondition, Fail: e.Host.Fail,
	}
}
