package runner

import (
	"slices"

	"github.com/handsoff-e2e/handsoff/internal/base/concurrently"
	"github.com/handsoff-e2e/handsoff/internal/judge/deep"
	"github.com/handsoff-e2e/handsoff/internal/ledger"
	"github.com/handsoff-e2e/handsoff/internal/ledger/history"
	"github.com/handsoff-e2e/handsoff/internal/record/recorder"
	"github.com/handsoff-e2e/handsoff/internal/run/fixture"
)

// isContestable reports whether another writer may have fields on an object:
// the harness or the operator made it, and not as wholly its own.
func isContestable(h *history.History, object *history.Object) bool {
	if object.Part == ledger.Self || object.Part == ledger.Companion {
		return true
	}
	return object.Creator == h.Operator && !h.FullyOwns(object) && !object.IsLease()
}

// maxContested keeps the fixture small for an operator that makes dozens of children.
const maxContested = 30

// eachMember acts on a control, its companions and the operator's children for it.
func (s *stage) eachMember(control *fixture.Object, act func(member *fixture.Object, isChild bool) error) error {
	children := history.Read(s.journal, func(h *history.History) (children []ledger.Ref) {
		for _, member := range h.Copy(control.Token).Members {
			if member.Part == "" && member.Exists() && !member.Shared && isContestable(h, member) && len(children) < maxContested {
				children = append(children, member.Ref)
			}
		}
		return children
	})
	members := append([]*fixture.Object{control}, control.Companions...)
	for _, ref := range children {
		child, err := s.factory.Find(ref)
		if err != nil {
			return err
		}
		members = append(members, child)
	}
	return concurrently.Each(members, func(member *fixture.Object) error { return act(member, slices.Contains(children, member.Ref)) })
}

// interposals is how often the harness gets in first on one object for one edit. Each time draws another pass.
const interposals = 3

// contest has another writer get in ahead of the operator's writes for a copy. It lets the retry of a refused write through.
func (s *stage) contest(token string) {
	type round struct {
		target ledger.Ref
		edit   int
	}
	counts := map[round]int{}
	s.disturb(onWritesFor(s.journal, token, func(request ledger.Request) (recorder.Fault, error) {
		// Of the subresources, only a pod's status can change its metadata.
		if !deep.CanConflict(request.Verb) || request.Subresource != "" && !request.Object.Is("pods") {
			return recorder.Fault{}, nil
		}
		now := round{target: request.Object}
		getsIn := history.Read(s.journal, func(h *history.History) bool {
			target := h.Object(request.Object)
			for _, step := range h.Copy(token).Steps {
				if step.Entry.Action == ledger.Edit {
					now.edit = step.Seq
				}
			}
			retries := len(target.Writes) > 0 && !target.Writes[len(target.Writes)-1].Response.OK()
			return isContestable(h, target) && !retries && counts[now] < interposals
		})
		if !getsIn {
			return recorder.Fault{}, nil
		}
		counts[now]++
		target, err := s.factory.Find(request.Object)
		if err == nil {
			err = s.factory.PlantMarks(s.ctx, ledger.Interpose, target)
		}
		return recorder.Fault{}, s.abortOn(err)
	}))
}
