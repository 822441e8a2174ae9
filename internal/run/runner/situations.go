package runner

import (
	"fmt"
	"slices"

	"github.com/handsoff-e2e/handsoff/internal/judge/evidence"
	"github.com/handsoff-e2e/handsoff/internal/ledger"
	"github.com/handsoff-e2e/handsoff/internal/ledger/history"
	"github.com/handsoff-e2e/handsoff/internal/profile"
	"github.com/handsoff-e2e/handsoff/internal/run/fixture"
	"github.com/handsoff-e2e/handsoff/internal/run/session"
)

// befalls holds what production does to a control that is there already.
var befalls = map[session.Verb]func(*stage, *fixture.Object) error{
	session.Dismiss:          (*stage).dismiss,
	session.Autoscale:        (*stage).autoscale,
	session.RolloutRestart:   (*stage).rolloutRestart,
	session.DeleteCompanions: (*stage).deleteCompanions,
	session.DeleteNamespace:  (*stage).deleteNamespace,
	session.ChurnRelated:     (*stage).churnRelated,
	session.ChurnMetadata:    (*stage).churnMetadata,
	session.Resync:           (*stage).resync,
	session.ChangeUnrelated:  (*stage).changeUnrelated,
}

// doesNotApply ends a stage whose situation cannot arise with this operator. Its further calls do nothing.
func (s *stage) doesNotApply(format string, args ...any) {
	reason := fmt.Sprintf(format, args...)
	if len(s.env.Profile.Watches) > 1 {
		reason = s.watch.Spec.Kind.Kind + ": " + reason
	}
	s.skipped = true
	s.journal.Remark(s.id.Check, ledger.Skipped, reason)
}

// isSituation reports whether the stage's need is one of those that the rehearsal decides.
func (s *stage) isSituation() bool { return s.id.Need >= session.SeveralControls }

// unmetNeed says why the stage's situation cannot arise, or returns "".
func (s *stage) unmetNeed() string {
	operator, model := s.env.Profile.Operator.Name, s.usual.control
	switch {
	case !s.isSituation():
		return ""
	case s.watch.Spec.Passive:
		return "the watch is passive"
	case s.watch.Spec.Control.Fixed():
		return "the filter fixes the name and the namespace, so there can be only one control"
	case model == nil:
		return "the rehearsal did not end"
	}
	children := s.usualChildren()
	switch need := s.id.Need; {
	case need == session.Children && len(children) == 0:
		return operator + " makes no child"
	case need == session.NamespacedChildren && len(s.namespacedChildren()) == 0:
		return operator + " makes no child in a namespace"
	case need == session.Pods && !slices.ContainsFunc(children, ledger.Ref.GetsSidecars):
		return operator + " makes no pod, and nothing with a pod template"
	case need == session.Pods && s.env.Profile.Cluster.Provider != profile.Local:
		return "only the local provider's API server can reach the harness's webhook"
	case need == session.Workloads && !slices.ContainsFunc(children, ledger.Ref.CanRollOut):
		return operator + " makes no Deployment, StatefulSet or DaemonSet"
	case need == session.Autoscaler && len(s.scalings(model)) == 0:
		return "no autoscaler among the sample's children and companions has a child to scale"
	case need == session.Companions && len(model.Companions) == 0:
		return "the sample has no companion of its own"
	case need == session.OwnNamespace && !s.watch.HasFreeNamespace():
		return "a control cannot have a namespace to itself"
	}
	return ""
}

// awaitSeen waits until the operator was sent the latest step on each of the objects whose kind it watches.
func (s *stage) awaitSeen(refs []ledger.Ref) {
	s.reach(func(h *history.History) (objects []*history.Object) {
		watched := evidence.Watched(h, h.Operator)
		for _, ref := range refs {
			if slices.Contains(watched, ref.GroupResource()) {
				objects = append(objects, h.Object(ref))
			}
		}
		return objects
	})
}
