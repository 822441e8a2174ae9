package runner

import (
	"slices"

	"github.com/handsoff-e2e/handsoff/internal/ledger"
	"github.com/handsoff-e2e/handsoff/internal/ledger/history"
	"github.com/handsoff-e2e/handsoff/internal/run/fixture"
)

// membersOf lists what there is of a control: itself, its companions and its children.
func (s *stage) membersOf(control *fixture.Object, chosen func(*history.History, *history.Object) bool) []ledger.Ref {
	return history.Read(s.journal, func(h *history.History) (refs []ledger.Ref) {
		for _, member := range h.Copy(control.Token).Members {
			if member.Exists() && chosen(h, member) {
				refs = append(refs, member.Ref)
			}
		}
		return refs
	})
}

func anyMember(*history.History, *history.Object) bool { return true }

func isChild(h *history.History, member *history.Object) bool {
	return member.Part == "" && member.Creator == h.Operator && !member.IsLease()
}

// childrenOf lists what the operator has made for a control, in the order of their creation.
func (s *stage) childrenOf(control *fixture.Object) []ledger.Ref {
	return s.membersOf(control, isChild)
}

// usualChildren lists what a control gets. A child that controls share may be the first one's only.
func (s *stage) usualChildren() []ledger.Ref {
	model, first := s.usual.control, s.watch.First
	children := s.childrenOf(model)
	for _, child := range s.childrenOf(first) {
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
