package runner

import (
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/handsoff-e2e/handsoff/internal/base/concurrently"
	"github.com/handsoff-e2e/handsoff/internal/judge/evidence"
	"github.com/handsoff-e2e/handsoff/internal/judge/rules/upgrade"
	"github.com/handsoff-e2e/handsoff/internal/ledger"
	"github.com/handsoff-e2e/handsoff/internal/ledger/history"
	"github.com/handsoff-e2e/handsoff/internal/run/fixture"
)

// inherit gives each check's stage its legacy, once the watches are prepared for the operator.
func (r *run) inherit() {
	for _, l := range r.legacies {
		s := r.stages.ofCheck(l.id)
		for _, object := range slices.Concat(l.controls, l.decoys) {
			s.watch.Adopt(object)
		}
		s.objects = l.decoys
		if l.skipped != "" {
			s.doesNotApply("%s", l.skipped)
		} else if l.missing != "" {
			s.lacks(l.missing)
		}
	}
}

// takeOver shows that the operator works on the controls that it has inherited. It comes after the rehearsal, which finds the edit.
func (r *run) takeOver() error {
	return concurrently.Each(r.legacies, func(l *legacy) error {
		if !l.isOpen() || l.id.Check != upgrade.WorkloadsID || r.stages.dead[l.id.Watch] || r.wait.hopeless() {
			return nil
		}
		s := r.stages.ofPhase(r.stages.watches[l.id.Watch], "after the upgrade")
		s.screening = true
		err := s.proveTakeOver(l.controls)
		if err == nil && s.missing != "" && r.ctx.Err() == nil {
			r.stages.ofCheck(l.id).lacks("after the upgrade, " + s.missing)
		}
		return err
	})
}

// proveTakeOver edits only the first control. The other gets no input, so that even a late roll of it is the upgrade's.
func (s *stage) proveTakeOver(controls []*fixture.Object) error {
	for _, control := range controls {
		s.awaitDelivery(control)
	}
	s.awaitDone(controls...)
	if s.missing != "" {
		return nil
	}
	edited := controls[0]
	if _, err := s.factory.Edit(s.ctx, ledger.Edit, edited); err != nil {
		return err
	}
	s.awaitDelivery(edited)
	s.await(func(h *history.History, _ time.Duration) string {
		c := h.Copy(edited.Token)
		inputs := evidence.Inputs(c)
		if s.usual.edit.Writes > 0 && evidence.WorkFor(h, c, inputs[len(inputs)-1], math.MaxInt, nil).Writes == 0 {
			return fmt.Sprintf("%s changed nothing for an edit of %s %s, which %s had handled",
				h.Operator, h.Kind(c.Object), c.Object.Path(), h.EarlierRelease)
		}
		return ""
	})
	s.awaitDone(controls...)
	return nil
}
