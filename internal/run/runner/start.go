package runner

import (
	"strings"

	"github.com/handsoff-e2e/handsoff/internal/ledger"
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
	r.stages.disturbers.add(r.beforeRegistering)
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
