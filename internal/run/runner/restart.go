package runner

import (
	"slices"

	"github.com/handsoff-e2e/handsoff/internal/base/concurrently"
	"github.com/handsoff-e2e/handsoff/internal/cluster/kube"
	"github.com/handsoff-e2e/handsoff/internal/judge/evidence"
	"github.com/handsoff-e2e/handsoff/internal/ledger"
	"github.com/handsoff-e2e/handsoff/internal/ledger/history"
	"github.com/handsoff-e2e/handsoff/internal/run/fixture"
)

// restart stops the operator, changes controls while it is down, and watches the new process.
func (r *run) restart() error {
	if r.wait.hopeless() {
		return nil
	}
	withChanges := func() error { return r.env.Restart(r.ctx, stopGrace, r.changeWhileDown) }
	steps := []func() error{withChanges}
	if r.stages.hasFixedControl() {
		// One control must serve for a restart with no change, and then for one with a change.
		r.enter(ledger.PhaseIdle, "once more, for the control with a fixed name")
		r.wait.rest(r.wait.window())
		plain := func() error { return r.env.Restart(r.ctx, stopGrace, nil) }
		steps = []func() error{plain, r.stages.linger, withChanges, r.stages.linger}
	}
	steps = append(steps,
		func() error { return r.stages.proveAlive("after its restart") },
		func() error { return r.stages.watchFor(r.wait.window(), "at the end") },
	)

	r.enter(ledger.PhaseRestart, r.profile.Operator.Name+", then watching again")
	for _, step := range steps {
		if err := step(); err != nil {
			return err
		}
		if isBroken(r.journal) {
			return nil
		}
	}
	r.markDue()
	return nil
}

func (r *run) changeWhileDown() error {
	return concurrently.Each(r.stages.agenda.itemsFor(whileDown), func(it item) (err error) {
		if control := r.stages.names.successorOf(it.control); control != nil {
			_, err = r.env.Factory.Edit(r.ctx, ledger.DownEdit, control)
		}
		if err == nil && !it.control.Draft.Fixed() {
			_, err = it.watch.Create(r.ctx, it.control.Order)
		}
		if kube.IsWebhookDown(err) {
			r.journal.Remark(it.check, ledger.Warning, "not exercised: its webhook refuses changes while it is down")
			return nil
		}
		return err
	})
}

// markDue ends the time that the operator has for what was deleted, taken out of the filter, or changed while it was down.
func (r *run) markDue() {
	controls := history.Read(r.journal, func(h *history.History) []*history.Copy {
		return slices.DeleteFunc(slices.Clone(h.Copies), func(c *history.Copy) bool { return c.Self.Copy != c || !evidence.HasDeadline(h, c) })
	})
	r.wait.awaitCleanup(controls)
	r.wait.awaitCatchUp(controls)
	for _, c := range controls {
		if !r.wait.hopeless() && r.ctx.Err() == nil {
			r.env.Factory.Mark(ledger.Due, &fixture.Object{Ref: c.Object})
		}
	}
}
