package rounds

import (
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/handsoff-e2e/handsoff/internal/ledger"
	"github.com/handsoff-e2e/handsoff/internal/ledger/history"
	"github.com/handsoff-e2e/handsoff/internal/profile"
	"github.com/handsoff-e2e/handsoff/internal/run/fixture"
)

// A companion may need work of its own before a sample can use it, as a pool must fill.

// signsOfWork are the fields that a companion's status has, and one more if that is a working state.
func (s *Stage) signsOfWork(companion *fixture.Object) sets.Set[string] {
	stored := s.Factory.Observer.Stored(companion.Ref)
	if stored == nil {
		return nil
	}
	status, _ := stored.Object["status"].(map[string]any)
	signs := sets.KeySet(status)
	if len(status) > 0 && (profile.Watch{}).NotWorking(stored) == "" {
		signs.Insert("working state")
	}
	return signs
}

// noteCompanions learns from the first control what to wait for.
func (s *Stage) noteCompanions() {
	for _, companion := range s.Watch.First.Companions {
		s.Watch.companionSigns = append(s.Watch.companionSigns, s.signsOfWork(companion))
	}
}

// withCompanionsAtRest has a control made only once its companions have got as far as the first one's, or have had a window for that.
func (s *Stage) withCompanionsAtRest(order fixture.Order) fixture.Order {
	wanted, prepare := s.Watch.companionSigns, order.Prepare
	anyGetsWork := slices.ContainsFunc(wanted, func(signs sets.Set[string]) bool { return len(signs) > 0 })
	if !anyGetsWork || order.Role == ledger.Decoy || s.engine.phase == Down {
		return order
	}
	order.Prepare = func(control *fixture.Object) error {
		s.HoldRound("the companions of "+control.Path(), s.Limits().Window, func(h *history.History) bool {
			for i, companion := range control.Companions[:min(len(control.Companions), len(wanted))] {
				latest := h.Object(companion.Ref).Latest()
				if latest == nil || s.Journal.Now() < latest.At+minPause || !s.signsOfWork(companion).IsSuperset(wanted[i]) {
					return false
				}
			}
			return true
		})
		if prepare == nil {
			return nil
		}
		return prepare(control)
	}
	return order
}
