package runner

import (
	"context"

	"github.com/handsoff-e2e/handsoff/framework/internal/judge"
	"github.com/handsoff-e2e/handsoff/framework/internal/ledger"
	"github.com/handsoff-e2e/handsoff/framework/internal/ledger/policy"
	"github.com/handsoff-e2e/handsoff/framework/internal/record/podrecorder"
	"github.com/handsoff-e2e/handsoff/framework/internal/record/recorder"
	"github.com/handsoff-e2e/handsoff/framework/internal/record/sink"
	"github.com/handsoff-e2e/handsoff/framework/internal/run/launcher"
)

// offerHookRecorders lets each chart's hooks have a recorder, which lasts as long as they run.
func (r *run) offerHookRecorders() {
	for _, a := range r.actors {
		if runner, ok := a.launcher.(launcher.HookRunner); ok {
			runner.RecordHooksWith(r.startHookRecorder)
		}
	}
}

func (r *run) startHookRecorder(name string) (endpoint recorder.Endpoint, stop func(), err error) {
	// After this the nodes are ready, and have the recorder's image.
	if err := r.recording(); err != nil {
		return endpoint, nil, err
	}
	site, err := r.outpostSite()
	if err != nil {
		return endpoint, nil, err
	}
	keeper := sink.Hooks{Intake: &sink.Intake{Endangers: judge.Endangers, Operator: name, Observer: r.maker.Observer, Inventory: r.maker.Inventory, Fail: r.abort}}
	deployed, err := podrecorder.Deploy(r.ctx, site, name, podrecorder.Config{
		Keeper: keeper, TokenPrefix: r.maker.Tokens.Prefix(), AuditPrefix: r.auditPrefix(),
		Lost: func(cause string) { r.journal.Record(ledger.Entry{Gap: &ledger.Gap{Operator: name, Cause: cause}}) },
	})
	if err != nil {
		return endpoint, nil, err
	}
	return deployed.Endpoint(), func() {
		if r.ctx.Err() == nil {
			ctx, cancel := context.WithTimeout(context.Background(), r.profile.Policy.Pace(policy.NoWatch).Timeout)
			defer cancel()
			deployed.Flush(ctx)
		}
		_ = deployed.Close() // The ledger has all that it saw.
	}, nil
}
