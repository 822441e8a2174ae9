package runner

import (
	"slices"
	"time"

	"github.com/handsoff-e2e/handsoff/framework/internal/cluster/kube"
	"github.com/handsoff-e2e/handsoff/framework/internal/judge/evidence"
	"github.com/handsoff-e2e/handsoff/framework/internal/judge/rules/residue"
	"github.com/handsoff-e2e/handsoff/framework/internal/ledger"
	"github.com/handsoff-e2e/handsoff/framework/internal/ledger/history"
	"github.com/handsoff-e2e/handsoff/framework/internal/run/fixture"
)

func (r *run) restart() error {
	if r.hopeless() {
		return nil
	}
	// Under a fixed name one control must serve for a restart with no change, and then for one with a change.
	fixed := slices.ContainsFunc(r.kits, func(kit *fixture.Kit) bool { return kit.Watch.Control.Fixed() })
	if fixed {
		r.enter(ledger.PhaseIdle, "once more, for the control with a fixed name")
		r.rest(r.window())
	}
	r.enter(ledger.PhaseRestart, r.actors[0].Name+", then watching again")
	steps := []func() error{func() error { return r.bounce(stopGrace, r.changeWhileDown) }}
	if fixed {
		steps = []func() error{func() error { return r.bounce(stopGrace, nil) }, r.linger, steps[0], r.linger}
	}
	for _, step := range append(steps,
		func() error { return r.proveAlive("after its restart") },
		func() error { return r.watchFor(r.window(), "at the end") },
	) {
		if err := step(); err != nil || r.broken() {
			return err
		}
	}
	r.markDue()
	return nil
}

// hopeless reports whether the run can show nothing more.
func (r *run) hopeless() bool { return r.broken() || r.pace.gaveUpOnRun.Load() }

// bounce stops the operator, and starts it again. meanwhile may be nil.
func (r *run) bounce(grace time.Duration, meanwhile func() error) error {
	operator := r.actors[0]
	if err := operator.launcher.Stop(grace); err != nil {
		return err
	}
	r.beginDowntime(operator)
	if err := r.maker.ReleaseLeases(r.ctx); err != nil {
		return err
	}
	if meanwhile != nil {
		if err := meanwhile(); err != nil {
			return err
		}
	}
	operator.downtime.end()
	return operator.launcher.Start(r.ctx, operator.recorder.Endpoint())
}

// linger gives a new process a window with the controls that have a fixed name, which the next evidence will displace.
func (r *run) linger() error {
	for _, kit := range r.kits {
		if kit.Watch.Control.Fixed() {
			r.within(r.profile.Policy.Pace(kit.Index).Timeout, func(h *history.History, _ time.Duration) string {
				return evidence.Sees(h, h.Object(kit.First.Ref))
			})
		}
	}
	r.rest(r.window())
	return nil
}

// rehearse shows what the operator does for a new control and for an edit, and has both repeated while it is down.
func (s *stage) rehearse() error {
	control, err := s.createSubject(fixture.Order{})
	for edits := 0; err == nil && edits < 2; edits++ {
		if err = s.catchUpWith(control); err == nil {
			_, err = s.maker.Edit(s.ctx, ledger.Rehearsal, control)
		}
	}
	if err == nil && s.occupiesControlSlot() {
		err = s.catchUpWith(control)
	}
	if err == nil {
		s.agenda.add(item{occasion: whileDown, check: s.id.Check, kit: s.kit, control: control})
	}
	return err
}

// catchUpWith is catchUp for a control that is no witness, and that more steps will follow on.
func (s *stage) catchUpWith(control *fixture.Object) error {
	s.awaitDelivery(control)
	err := s.catchUp()
	s.witness = nil
	return err
}

func (r *run) changeWhileDown() error {
	r.down.Store(true)
	defer r.down.Store(false)
	return each(r.agenda.itemsFor(whileDown), func(it item) (err error) {
		if control := r.subjectOf(it); control != nil {
			_, err = r.maker.Edit(r.ctx, ledger.DownEdit, control)
		}
		if err == nil && !it.control.Draft.Fixed() {
			_, err = it.kit.Create(r.ctx, it.control.Order)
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
	r.awaitCleanup(controls)
	for _, c := range controls {
		if !r.hopeless() && r.ctx.Err() == nil {
			r.maker.Mark(ledger.Due, &fixture.Object{Ref: c.Object})
		}
	}
}

// awaitCleanup allows limits.timeout for a control that was deleted while it matched, as the operator may be at work on it.
// One that had stopped matching gets as long as those take.
func (r *run) awaitCleanup(controls []*history.Copy) {
	waited := false
	r.within(forever, func(h *history.History, now time.Duration) string {
		held := residue.Held(h, slices.DeleteFunc(slices.Clone(controls), func(c *history.Copy) bool {
			deleted, wasDeleted := c.Step(ledger.Delete)
			_, unmatched := c.Step(ledger.Unmatch)
			return !wasDeleted || unmatched || now > deleted.At+h.Policy.Pace(c.Watch).Timeout
		}))
		waited = waited || held != ""
		return held
	})
	if waited {
		r.within(r.window(), func(h *history.History, _ time.Duration) string { return residue.Held(h, controls) })
	}
}
