package runner

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"

	"github.com/handsoff-e2e/handsoff/internal/base/concurrently"
	"github.com/handsoff-e2e/handsoff/internal/judge/evidence"
	"github.com/handsoff-e2e/handsoff/internal/judge/rules/upgrade"
	"github.com/handsoff-e2e/handsoff/internal/ledger"
	"github.com/handsoff-e2e/handsoff/internal/ledger/history"
	"github.com/handsoff-e2e/handsoff/internal/profile"
	"github.com/handsoff-e2e/handsoff/internal/run/fixture"
	"github.com/handsoff-e2e/handsoff/internal/run/session"
)

// The earlier release is gone before the operator is installed, and before any
// other object is seeded. So it can spoil nothing for the other checks.

// legacy is what the earlier release leaves to one check on one watch.
type legacy struct {
	id               session.StageID
	controls, decoys []*fixture.Object
	// skipped says why the check does not apply, and missing what the earlier release did not do.
	skipped, missing string
	// unwatched says that the earlier release never asked for the watch's kind.
	unwatched bool
}

func (l *legacy) isOpen() bool { return l.skipped == "" && l.missing == "" }

// runEarlierRelease has it bring controls to rest beside decoys. Its failures concern only the checks that need it.
func (r *run) runEarlierRelease() error {
	r.legacies = r.planLegacies()
	if !slices.ContainsFunc(r.legacies, (*legacy).isOpen) {
		return nil
	}
	name := r.profile.Operator.UpgradeFrom.Name
	r.enter(ledger.PhaseEarlier, name+", which makes the objects to take over")
	failure := r.env.StartEarlierRelease(r.ctx)
	_ = concurrently.Each(r.legacies, func(l *legacy) error { // A failure is kept in the legacy.
		if l.isOpen() && failure != nil {
			l.missing = fmt.Sprintf("%s did not start: %v", name, failure)
		} else if l.isOpen() {
			earlier{run: r, legacy: l}.bequeath()
		}
		return nil
	})
	if err := context.Cause(r.ctx); err != nil {
		return err
	}
	r.skipNewKinds()
	if err := r.env.RemoveEarlierRelease(r.ctx, stopGrace); err != nil {
		return err
	}
	r.enter(ledger.PhaseSeed, "after "+name+" has stopped")
	return nil
}

func (r *run) planLegacies() (legacies []*legacy) {
	for _, check := range r.config.Checks {
		_, waived := remarkOn(r.journal, check.ID, ledger.Waived)
		isUpgrade := check.ID == upgrade.DecoysID || check.ID == upgrade.WorkloadsID
		if r.profile.Operator.UpgradeFrom == nil || !isUpgrade || !check.Selected || waived {
			continue
		}
		for i, watch := range r.profile.Watches {
			l := &legacy{id: session.StageID{Check: check.ID, Need: session.EarlierRelease, Watch: i, Round: together}}
			switch {
			case watch.Control.Fixed():
				l.skipped = profile.NoUpgradeUnderFixedName
			case check.ID == upgrade.DecoysID && len(watch.Decoys) == 0:
				l.skipped = "the watch has no filter, so there are no decoys"
			case check.ID == upgrade.WorkloadsID && watch.Passive:
				l.skipped = "the watch is passive"
			}
			legacies = append(legacies, l)
		}
	}
	return legacies
}

// skipNewKinds passes over the watches that only the new release has, if the earlier one worked on another.
func (r *run) skipNewKinds() {
	worked := slices.ContainsFunc(r.legacies, func(l *legacy) bool { return len(l.controls) > 0 && l.missing == "" })
	for _, l := range r.legacies {
		if worked && l.unwatched {
			l.skipped, l.missing = "the earlier release does not watch this kind", ""
		}
	}
}

// earlier is the earlier release at work on one legacy.
type earlier struct {
	run *run
	*legacy
}

func (e earlier) name() string { return e.run.profile.Operator.UpgradeFrom.Name }

func (e earlier) bequeath() {
	limits := e.run.profile.Policy.Pace(e.id.Watch)
	if e.missing = e.await(limits.Timeout, hasAsked); e.missing != "" {
		return
	}
	watch, err := e.run.env.Factory.WatchBeforeUpgrade(e.run.ctx, e.id.Watch)
	if err == nil {
		err = e.create(watch)
	}
	if err == nil {
		err = e.awaitControls(watch)
	}
	if err != nil {
		e.unwatched = meta.IsNoMatchError(err)
		e.missing = cmp.Or(e.exit(), fmt.Sprintf("under %s, %v", e.name(), err))
	}
	if !e.isOpen() {
		return
	}
	hasWorkloads := history.Read(e.run.journal, func(h *history.History) bool { return len(upgrade.Workloads(h, h.Copy(e.controls[0].Token))) > 0 })
	switch {
	case e.id.Check == upgrade.WorkloadsID && !hasWorkloads:
		e.skipped = "under the earlier release a control has no Deployment, StatefulSet, DaemonSet or pod"
	case e.id.Check == upgrade.DecoysID && len(e.decoys) == 0:
		e.skipped = "every decoy needs a fixed name, or is refused under the earlier release"
	}
	for _, control := range e.controls {
		e.run.env.Factory.Mark(ledger.HandOver, control)
	}
}

func hasAsked(h *history.History, _ time.Duration) string {
	if h.Process(h.Operator).Requests == 0 {
		return h.Operator + " made no request through the recorder"
	}
	return ""
}

// create makes decoys with a control beside them, or else two controls that share as little as they can.
func (e earlier) create(watch *fixture.Watch) error {
	s := &stage{id: e.id, watch: watch, ctx: e.run.ctx, env: e.run.env, journal: e.run.journal, factory: e.run.env.Factory}
	orders := []fixture.Order{{Alone: true}, {Alone: true}}
	if e.id.Check == upgrade.DecoysID {
		if err := s.createDecoys(); err != nil {
			return err
		}
		e.decoys, orders = slices.Clone(s.objects), []fixture.Order{{Beside: s.reserved}}
	}
	for _, order := range orders {
		control, err := s.addControl(order)
		if err != nil {
			return err
		}
		e.controls = append(e.controls, control)
	}
	return nil
}

// awaitControls waits until the earlier release has handled each control, and they are all in their working state and at rest.
func (e earlier) awaitControls(watch *fixture.Watch) error {
	limits := e.run.profile.Policy.Pace(e.id.Watch)
	e.missing = e.await(limits.Timeout, e.ofEach(func(h *history.History, c *history.Copy) string {
		e.unwatched = !slices.ContainsFunc(h.Process(h.Operator).Views, func(view *history.View) bool {
			return view.Object.GroupResource() == c.Object.GroupResource()
		})
		return evidence.Sees(h, c.Self)
	}))
	if e.missing != "" || watch.Spec.Passive {
		return nil
	}

	reacted := e.ofEach(func(h *history.History, c *history.Copy) string {
		if evidence.Reaction(h, c, c.Seq) == nil {
			return evidence.Ignored(h, c)
		}
		return ""
	})
	if e.await(max(patientNudge, min(limits.Window, maxLookout)), reacted) != "" {
		// It may ignore a creation.
		if err := e.nudge(watch); err != nil {
			return err
		}
	}
	if e.missing = e.await(limits.Timeout, reacted); e.missing != "" {
		return nil
	}
	if e.missing = e.await(limits.Timeout, e.ofEach(evidence.Working)); e.missing != "" {
		return nil
	}
	period, began := min(limits.Window, maxLookout), e.run.journal.Now()
	e.missing = e.await(limits.Timeout+period, func(h *history.History, now time.Duration) string {
		// A status that never settles is this release's fault, and leaves the next one no work.
		statusCounts := now < began+2*period
		return e.ofEach(func(h *history.History, c *history.Copy) string {
			return cmp.Or(evidence.Working(h, c), upgrade.AtRest(h, c, now-period, statusCounts))
		})(h, now)
	})
	return nil
}

func (e earlier) nudge(watch *fixture.Watch) error {
	if err := watch.ChooseEditorOn(e.run.ctx, e.controls[0]); err != nil {
		return err
	}
	return concurrently.Each(e.controls, func(control *fixture.Object) error {
		_, err := e.run.env.Factory.Edit(e.run.ctx, ledger.Edit, control)
		return err
	})
}

func (e earlier) ofEach(missing func(*history.History, *history.Copy) string) history.Condition {
	return func(h *history.History, _ time.Duration) (first string) {
		for _, control := range e.controls {
			first = cmp.Or(first, missing(h, h.Copy(control.Token)))
		}
		return first
	}
}

// await gives the condition the earlier release as its operator. It returns what is missing, in that release's own words.
func (e earlier) await(patience time.Duration, condition history.Condition) string {
	missing := e.run.wait.within(patience, func(h *history.History, now time.Duration) string {
		if view := h.OfEarlierRelease(); evidence.Exited(view, e.name()) == "" {
			return condition(view, now)
		}
		return ""
	})
	if exit := e.exit(); exit != "" || missing == "" {
		return exit
	}
	missing = fmt.Sprintf("under %s, %s%s", e.name(), missing, history.Read(e.run.journal, shielded))
	if tail := e.run.env.Host.Logs.Open(e.name()).Tail(); tail != "" {
		missing += fmt.Sprintf("\n%s's log ends:\n%s", e.name(), tail)
	}
	return missing
}

func (e earlier) exit() string {
	return history.Read(e.run.journal, func(h *history.History) string { return evidence.Exited(h.OfEarlierRelease(), e.name()) })
}

// shielded continues a message with the first write that the recorder kept from someone else's object.
func shielded(h *history.History) string {
	for _, w := range h.Writes {
		if w.Operator == h.EarlierRelease && w.Response.Injected {
			return fmt.Sprintf("\nthe recorder refused its write to %s %s, which belongs to someone else; `allow` can permit that",
				h.Kind(w.Object), w.Object.Path())
		}
	}
	return ""
}
