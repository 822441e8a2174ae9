package rounds

import (
	"slices"

	"github.com/handsoff-e2e/handsoff/internal/ledger"
	"github.com/handsoff-e2e/handsoff/internal/ledger/history"
	"github.com/handsoff-e2e/handsoff/internal/profile"
	"github.com/handsoff-e2e/handsoff/internal/run/fixture"
)

// A companion may need work of its own before a sample can use it, as a pool must fill.

// companionState is how far that work has got. The further, the greater.
type companionState int

const (
	withoutStatus companionState = iota
	withStatus
	working
)

func (s *Stage) stateOfCompanion(companion *fixture.Object) companionState {
	stored := s.Factory.Observer.Stored(companion.Ref)
	if stored == nil || stored.Object["status"] == nil {
		return withoutStatus
	}
	if (profile.Watch{}).NotWorking(stored) != "" {
		return withStatus
	}
	return working
}

// noteCompanions learns from the first control what to wait for.
func (s *Stage) noteCompanions() {
	for _, companion := range s.Watch.First.Companions {
		s.Watch.companionStates = append(s.Watch.companionStates, s.stateOfCompanion(companion))
	}
}

// withCompanionsAtRest has a control made only once its companions have got as far as the first one's, or have had a window for that.
func (s *Stage) withCompanionsAtRest(order fixture.Order) fixture.Order {
	wanted, prepare := s.Watch.companionStates, order.Prepare
	if order.Role == ledger.Decoy || s.engine.phase == Down || !slices.ContainsFunc(wanted, func(state companionState) bool { return state > withoutStatus }) {
		return order
	}
	order.Prepare = func(control *fixture.Object) error {
		s.HoldRound("the companions of "+control.Path(), s.Limits().Window, func(h *history.History) bool {
			for i, companion := range control.Companions[:min(len(control.Companions), len(wanted))] {
				latest := h.Object(companion.Ref).Latest()
				if latest == nil || s.stateOfCompanion(companion) < wanted[i] || s.Journal.Now() < latest.At+minPause {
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
