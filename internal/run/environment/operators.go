package environment

import (
	"context"
	"runtime"

	"github.com/handsoff-e2e/handsoff/internal/base/concurrently"
	"github.com/handsoff-e2e/handsoff/internal/profile"
	"github.com/handsoff-e2e/handsoff/internal/record/recorder"
	"github.com/handsoff-e2e/handsoff/internal/run/launcher"
)

// operator is the one under test or a neighbour, with the recorder that is its only way to the cluster.
type operator struct {
	spec     profile.Operator
	launcher launcher.Launcher
	recorder runningRecorder
	// users are those that it acts as.
	users    []string
	downtime downtime
	// standsBy says that a replica of it can serve its webhooks while it is down. endStandby is set while one does.
	standsBy   bool
	endStandby func()
}

func (o *operator) start(ctx context.Context) error {
	o.stopStandby()
	return o.launcher.Start(ctx, o.recorder.Endpoint())
}

// close ends the operator and its recorder for good.
func (o *operator) close() {
	o.stopStandby()
	// Whatever a failure leaves running goes with the cluster, or with the sweep.
	_ = o.launcher.Stop(0)
	if server := o.webhookServer(); server != nil {
		server.Close()
	}
	if o.recorder != nil {
		_ = o.recorder.Close()
	}
}

func (e *Environment) underTest() *operator { return e.operators[0] }

// eachOperator acts on all of them at once.
func (e *Environment) eachOperator(act func(*operator) error) error {
	return concurrently.Each(e.operators, act)
}

// build takes the operators in turn, as two of them may be one program.
func (e *Environment) build(ctx context.Context) error {
	for _, o := range e.operators {
		if err := o.launcher.Build(ctx); err != nil {
			return err
		}
	}
	// kind's nodes are of this machine's architecture. Those of another cluster have to be asked.
	if e.Profile.Cluster.Provider == profile.Kind && e.needsRecorderImage() {
		_, err := e.recorderImages.build(ctx, runtime.GOARCH, e.Host.Dir)
		return err
	}
	return nil
}

func (e *Environment) install(ctx context.Context) error {
	early, late := e.Profile.SetupSteps()
	if err := e.Factory.Install(ctx, early); err != nil {
		return err
	}
	for _, o := range e.operators {
		if err := e.installOperator(ctx, o); err != nil {
			return err
		}
	}
	if err := e.openAudit(ctx); err != nil {
		return err
	}
	if err := e.admitFromTheStart(ctx); err != nil {
		return err
	}
	return e.Factory.Install(ctx, late)
}

func (e *Environment) installOperator(ctx context.Context, o *operator) (err error) {
	if chart, ok := o.launcher.(launcher.HookRunner); ok {
		chart.RecordHooksWith(func(name string) (recorder.Endpoint, func(), error) { return e.startHookRecorder(ctx, name) })
	}
	o.users, err = o.launcher.Install(ctx, e.Factory)
	return err
}

// Users are those that the operator under test acts as.
func (e *Environment) Users() []string { return e.underTest().users }

// EndWatch ends one of the watches of the operator under test, by the Seq of its request.
func (e *Environment) EndWatch(request int) { e.underTest().recorder.EndWatch(request) }

// StopUnderTest ends the operator under test by force.
func (e *Environment) StopUnderTest() error { return e.underTest().launcher.Stop(0) }

// StopOperators leaves their recorders running.
func (e *Environment) StopOperators() error {
	return e.eachOperator(func(o *operator) error { return o.launcher.Stop(0) })
}

// Flush returns once the journal has all that the recorders have seen.
func (e *Environment) Flush(ctx context.Context) {
	for _, o := range e.operators {
		o.recorder.Flush(ctx)
	}
}
