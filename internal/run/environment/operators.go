package environment

import (
	"context"
	"time"

	"github.com/handsoff-e2e/handsoff/internal/base/concurrently"
	"github.com/handsoff-e2e/handsoff/internal/judge/evidence"
	"github.com/handsoff-e2e/handsoff/internal/ledger/history"
	"github.com/handsoff-e2e/handsoff/internal/ledger/policy"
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
	// webhooks is the launcher, if Install has shown it to be a command that serves webhooks.
	webhooks *launcher.Command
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
	if o.webhooks != nil {
		o.webhooks.Close()
	}
	if o.recorder != nil {
		_ = o.recorder.Close()
	}
}

func (e *Environment) underTest() *operator { return e.operators[0] }

// build takes the operators in turn, as two of them may be one program.
func (e *Environment) build(ctx context.Context) error {
	for _, o := range e.operators {
		if err := o.launcher.Build(ctx); err != nil {
			return err
		}
	}
	return nil
}

func (e *Environment) install(ctx context.Context) error {
	if stray := e.Profile.StrayBinding(); stray != "" {
		e.Host.Note(stray)
	}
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
	forHooks := func(name string) (recorder.Endpoint, func(), error) { return e.startHookRecorder(ctx, name) }
	o.users, err = o.launcher.Install(ctx, e.Factory, forHooks)
	if command, ok := o.launcher.(*launcher.Command); ok && command.ServesWebhooks() {
		o.webhooks = command
	}
	return err
}

// Users are those that the operator under test acts as.
func (e *Environment) Users() []string { return e.underTest().users }

// EndWatch ends one of the watches of the operator under test, by the Seq of its request.
func (e *Environment) EndWatch(request int) { e.underTest().recorder.EndWatch(request) }

// Resync has one of those watches carry some objects once more.
func (e *Environment) Resync(order recorder.Resync) { e.underTest().recorder.Resync(order) }

// StopUnderTest ends the operator under test by force.
func (e *Environment) StopUnderTest() error { return e.underTest().launcher.Stop(0) }

// StopOperators leaves their recorders running. It says what the ledger still lacks of their requests, if anything.
func (e *Environment) StopOperators(ctx context.Context) (missing string, err error) {
	if err := concurrently.Each(e.operators, func(o *operator) error { return o.launcher.Stop(0) }); err != nil {
		return "", err
	}
	return e.awaitLastAnswers(ctx, e.operators...), nil
}

// awaitLastAnswers waits until no write of the stopped operators is in flight, or says why it gave up.
func (e *Environment) awaitLastAnswers(ctx context.Context, stopped ...*operator) string {
	ctx, cancel := context.WithTimeout(ctx, e.Profile.Policy.Pace(policy.NoWatch).Timeout)
	defer cancel()
	for _, o := range stopped {
		o.recorder.Flush(ctx)
	}
	return e.Journal.Await(ctx, func(h *history.History, _ time.Duration) string {
		if len(h.Gaps) > 0 {
			return ""
		}
		return evidence.Recorded(h, h.Last.Seq)
	})
}
