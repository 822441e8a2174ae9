package runner

import (
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/handsoff-e2e/handsoff/framework/internal/base/concurrently"
	"github.com/handsoff-e2e/handsoff/framework/internal/judge/evidence"
	"github.com/handsoff-e2e/handsoff/framework/internal/ledger"
	"github.com/handsoff-e2e/handsoff/framework/internal/ledger/history"
	"github.com/handsoff-e2e/handsoff/framework/internal/run/fixture"
)

// start launches the operators, and lets the specs go on once the one under test is seen to work.
func (r *run) start() error {
	if err := r.env.AwaitRecorders(); err != nil {
		return err
	}
	var names []string
	for _, operator := range r.profile.Operators() {
		names = append(names, operator.Name)
	}
	r.enter(ledger.PhaseStart, strings.Join(names, ", "))
	go r.env.FollowAudit(r.ctx)
	if err := r.env.Launch(r.ctx); err != nil {
		return err
	}
	if err := r.inOrder(r.awaitFirstReaction, r.meetWebhooks, r.rehearse, r.takeOver); err != nil {
		return err
	}
	r.steps.endDeployment()
	r.enter(ledger.PhaseAct, "running the checks")
	r.wait.pace.warm.Store(true)
	close(r.reached.started)
	return nil
}

func (r *run) awaitFirstReaction() error {
	return r.stages.screen("at its start", func(s *stage) error {
		s.beforeRehearsal = true
		return s.proveAlive()
	})
}

func (r *run) rehearse() error {
	if r.wait.hopeless() {
		return nil
	}
	return r.stages.screen("in the rehearsal", (*stage).rehearse)
}

// meetWebhooks shows that the mutating webhooks answer, and drops the decoys and edits that admission now refuses.
func (r *run) meetWebhooks() error {
	webhooks := func(resource schema.GroupResource) []string {
		return history.Read(r.journal, func(h *history.History) []string { return evidence.Webhooks(h, resource) })
	}
	mutating := webhooks(evidence.Mutating)
	if r.wait.hopeless() || len(mutating)+len(webhooks(evidence.Validating)) == 0 {
		return nil
	}
	return concurrently.Each(r.stages.live(), func(watch *fixture.Watch) error {
		if len(mutating) > 0 {
			missing, err := watch.ProbeWebhooks(r.ctx, mutating, r.profile.Policy.Pace(watch.Index).Timeout)
			if err != nil {
				return err
			}
			if missing != "" {
				r.journal.Remark("", ledger.Missing, missing)
			}
		}
		return watch.Revet(r.ctx)
	})
}
