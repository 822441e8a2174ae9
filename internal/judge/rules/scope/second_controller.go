package scope

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/handsoff-e2e/handsoff/internal/judge/rule"
	"github.com/handsoff-e2e/handsoff/internal/ledger"
	"github.com/handsoff-e2e/handsoff/internal/ledger/history"
)

// One binary may hold a second controller, for a kind that the first one creates. In cert-manager one makes a Certificate
// for an Ingress, and another issues every Certificate, whoever owns it. The filter binds only the first.

// childKinds is what the controls show of the operator's children.
type childKinds struct {
	// reconciled are the kinds whose status the operator writes, as only a kind's controller does.
	reconciled map[schema.GroupResource]bool
	// downstream are those that a control gets only once it has a reconciled child.
	downstream map[schema.GroupResource]bool
}

var childKindsOf = rule.Once(func(run *rule.Run) childKinds {
	kinds := childKinds{map[schema.GroupResource]bool{}, map[schema.GroupResource]bool{}}
	var forControls []*history.Write
	for _, w := range run.Answered() {
		if c := w.SoleCopy(); c != nil && c.Role != ledger.Decoy && w.Part == "" && w.Target.Creator == run.Operator && w.Response.OK() {
			forControls = append(forControls, w)
			kinds.reconciled[w.Object.GroupResource()] = kinds.reconciled[w.Object.GroupResource()] || w.Subresource == "status"
		}
	}
	hasReconciledChild := map[*history.Copy]bool{}
	for _, w := range forControls {
		if !w.Created() {
			continue
		}
		c, resource := w.SoleCopy(), w.Object.GroupResource()
		soFar, known := kinds.downstream[resource]
		kinds.downstream[resource] = hasReconciledChild[c] && (soFar || !known)
		hasReconciledChild[c] = hasReconciledChild[c] || kinds.reconciled[resource]
	}
	return kinds
})

// isForChild reports whether a write is a second controller's work on a child of an excluded copy. That is the child's status
// and metadata, and what is made for the child in turn. To create the child or to set its spec is the first controller's.
func (s scope) isForChild(w *history.Write, c *history.Copy) bool {
	if w.IsSession() || w.Part != "" && w.Part != ledger.Lookalike || !s.hasReconciledChild(c, w.Seq) {
		return false
	}
	kinds, resource := childKindsOf(s.Run), w.Object.GroupResource()
	if kinds.downstream[resource] && !isOwnedBy(w, c) {
		return true
	}
	if !kinds.reconciled[resource] || w.Created() || w.Verb == "create" || w.Deletes() {
		return false
	}
	return w.ChangesOnly("/status", "/metadata")
}

// isAboutChild is isForChild for an Event, whose name starts with that of its object. A child may have its owner's name.
func (s scope) isAboutChild(event *history.Write, c *history.Copy) bool {
	return s.hasReconciledChild(c, event.Seq) && slices.ContainsFunc(c.Members, func(member *history.Object) bool {
		return member != c.Self && member.Part != ledger.Companion && strings.HasPrefix(event.Target.Name, member.Name+".")
	})
}

func (s scope) hasReconciledChild(c *history.Copy, before int) bool {
	return slices.ContainsFunc(c.Members, func(member *history.Object) bool {
		// The operator may answer a planted child before the harness's own watch has shown it.
		isThere := member.Part == ledger.Lookalike && (len(member.Steps) == 0 || member.Steps[0].Entry.Began < before) ||
			member.Creator == s.Operator && member.Before(before) != nil
		return isThere && childKindsOf(s.Run).reconciled[member.GroupResource()]
	})
}

// isOwnedBy reports whether the copy itself is an owner of a write's target.
func isOwnedBy(w *history.Write, c *history.Copy) bool {
	owners := w.Owners
	if found := w.Found(); found != nil {
		owners = slices.Concat(owners, found.Owners)
	}
	return slices.ContainsFunc(c.Self.Versions, func(version *history.Version) bool {
		return slices.ContainsFunc(owners, func(owner ledger.Owner) bool { return owner.UID == version.UID })
	})
}
