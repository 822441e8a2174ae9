package conductor

import (
	"context"

	"github.com/handsoff-e2e/handsoff/framework/internal/launcher"
	"github.com/handsoff-e2e/handsoff/framework/internal/policy"
	"github.com/handsoff-e2e/handsoff/framework/internal/recorder"
)

// offerHookRecorders lets each chart's hooks have a recorder, which lasts as long as they run.
func (r *run) offerHookRecorders() {
	for _, a := range r.actors {
		if runner, ok := a.launcher.(launcher.HookRunner); ok {
			runner.RecordHooksWith(func(name string) (recorder.Endpoint, func(), error) {
				hooks := &actor{Operator: a.Operator}
				hooks.Name = name
				return r.startHookRecorder(hooks)
			})
		}
	}
}

func (r *run) startHookRecorder(hooks *actor) (endpoint recorder.Endpoint, stop func(), err error) {
	// After this the nodes are ready, and have the recorder's image.
	if err := r.recording(); err != nil {
		return endpoint, nil, err
	}
	site, err := r.outpostSite()
	if err != nil {
		return endpoint, nil, err
	}
	if err := r.startRecorder(hooks, site); err != nil {
		return endpoint, nil, err
	}
	return hooks.recorder.Endpoint(), func() {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(r.ctx), r.profile.Policy.Pace(policy.NoWatch).Timeout)
		defer cancel()
		if r.ctx.Err() == nil {
			hooks.recorder.Flush(ctx)
		}
		_ = hooks.recorder.Close() // The ledger has all that it saw.
	}, nil
}
