// Package scenarios holds what each of handsoff's own checks does, with a file for each family. A scenario only acts:
// the rules under internal/judge/rules give the verdict, on the whole ledger. Suites of your own call suites.All.
package scenarios

import (
	"slices"

	"github.com/handsoff-e2e/handsoff/internal/ledger"
	"github.com/handsoff-e2e/handsoff/internal/ledger/history"
	"github.com/handsoff-e2e/handsoff/internal/run/fixture"
	"github.com/handsoff-e2e/handsoff/internal/run/rounds"
)

// All returns them in the order of the reports.
func All() []rounds.Scenario {
	return slices.Concat(
		scope, size, quiet, preserve, residue, secret, restart, events, rbac,
		collision, coexist, failure, churn, resync, reads, upgrade, repair, input, deepChecks(),
	)
}

// watchTheRun is for a check whose rule holds in every scenario, and that needs no step of its own.
func watchTheRun(s *rounds.Stage) { s.Until(rounds.Ending) }

// workingControl makes a control, and returns once that is in its working state.
func workingControl(s *rounds.Stage, order fixture.Order) *fixture.Object {
	control := s.CreateControl(order)
	s.Settle()
	return control
}

// drawWork edits new controls of an operator that ignores creations, so that it has something to let go of.
func drawWork(s *rounds.Stage, controls ...*fixture.Object) {
	if !s.Watch.AnswersCreations() && !s.Watch.Spec.Passive {
		s.Edit(controls...)
		s.Settle()
	}
}

func anyMember(*history.History, *history.Object) bool { return true }

// usualChildren lists what a control gets. A child that controls share may be the first one's only.
func usualChildren(s *rounds.Stage) []ledger.Ref {
	model, first := s.Watch.Model, s.Watch.First
	children := s.Members(model, rounds.IsChild)
	for _, child := range s.Members(first, rounds.IsChild) {
		if isShared := fixture.Counterpart(child, first, model) == child; isShared && !slices.Contains(children, child) {
			children = append(children, child)
		}
	}
	return children
}

// onePerKind keeps the first child of each kind, and returns the others too.
func onePerKind(children []ledger.Ref) (firsts, others []ledger.Ref) {
	for _, child := range children {
		if slices.ContainsFunc(firsts, func(first ledger.Ref) bool { return first.GroupResource() == child.GroupResource() }) {
			others = append(others, child)
		} else {
			firsts = append(firsts, child)
		}
	}
	return firsts, others
}

func needsWrites(s *rounds.Stage) {
	if s.Watch.Spec.Passive {
		s.Skip("the watch is passive")
	}
}

func needsSeveralControls(s *rounds.Stage) {
	needsWrites(s)
	if s.Watch.HasFixedName() {
		s.Skip("the filter fixes the name and the namespace, so there can be only one control")
	}
}

func needsFilter(s *rounds.Stage) {
	if len(s.Watch.Spec.Decoys) == 0 {
		s.Skip("the watch has no filter, so there are no decoys")
	}
	if len(s.Watch.Decoys) == 0 {
		s.GiveUp("every decoy was dropped; see the run's notes, and list some under `excluded`")
	}
}
