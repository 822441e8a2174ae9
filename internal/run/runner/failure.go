package runner

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/rand"

	"github.com/handsoff-e2e/handsoff/internal/base/concurrently"
	"github.com/handsoff-e2e/handsoff/internal/judge/rules/failure"
	"github.com/handsoff-e2e/handsoff/internal/ledger"
	"github.com/handsoff-e2e/handsoff/internal/ledger/history"
	"github.com/handsoff-e2e/handsoff/internal/record/recorder"
	"github.com/handsoff-e2e/handsoff/internal/run/fixture"
)

func (s *stage) deleteCompanions(control *fixture.Object) error {
	return s.deleteAround(control, s.membersOf(control, func(_ *history.History, member *history.Object) bool {
		return member.Part == ledger.Companion
	}))
}

// deleteNamespace empties it in the order that is worst for a finalizer. The namespace controller may choose any.
func (s *stage) deleteNamespace(control *fixture.Object) error {
	if !control.OwnsNamespace {
		return fmt.Errorf("%s shares its namespace", control.Path())
	}
	content := s.membersOf(control, func(h *history.History, member *history.Object) bool {
		return member.Namespace == control.Namespace && (member.Part == ledger.Companion || isChild(h, member))
	})
	if err := s.factory.DeleteUnlessProtected(s.ctx, ledger.Ref{Resource: "namespaces", Name: control.Namespace}); err != nil {
		return err
	}
	return s.deleteAround(control, content)
}

func (s *stage) deleteAround(control *fixture.Object, objects []ledger.Ref) error {
	control.Excused = true
	if err := concurrently.Each(objects, func(ref ledger.Ref) error { return s.factory.DeleteUnlessProtected(s.ctx, ref) }); err != nil {
		return err
	}
	s.awaitSeen(objects)
	s.awaitCalm(s.calmPeriod(), control)
	return nil
}

// maxStarved bounds the controls that are retried for the rest of the run.
const maxStarved = 3

// namespacedChildren are those of the usual children that a quota can refuse.
func (s *stage) namespacedChildren() []ledger.Ref {
	return slices.DeleteFunc(s.usualChildren(), func(child ledger.Ref) bool { return child.Namespace == "" })
}

// createStarvedControls leaves them out of the stage's objects, as they need never be calm.
func (s *stage) createStarvedControls() error {
	kinds, _ := onePerKind(s.namespacedChildren())
	// A quota is most often on what runs pods.
	running, others := slices.Clone(kinds), slices.DeleteFunc(kinds, ledger.Ref.GetsSidecars)
	running = slices.DeleteFunc(running, func(child ledger.Ref) bool { return !child.GetsSidecars() })
	kinds = slices.Concat(running, others)
	return concurrently.Each(kinds[:min(len(kinds), maxStarved)], func(child ledger.Ref) error {
		_, err := s.create(fixture.Order{Draft: s.watch.Spec.Control, Role: ledger.StarvedControl, Alone: true, Announce: func(token string) {
			s.disturbers.add(exceedsQuota(s.journal, token, child.GroupResource()))
		}})
		return err
	})
}

// awaitRetries allows limits.timeout for the retries to show whether they back off.
func (w *waiter) awaitRetries() {
	_, timeout := w.longestLimits()
	w.within(timeout, failure.Undecided)
}

// exceedsQuota refuses to create a kind of child for a copy, in the API server's words.
func exceedsQuota(journal *history.Journal, token string, kind schema.GroupResource) disturber {
	return onWritesFor(journal, token, func(request ledger.Request) (recorder.Fault, error) {
		if request.Object.GroupResource() != kind || !request.MayCreate() || request.Verb == "update" {
			return recorder.Fault{}, nil
		}
		isThere := func(h *history.History) bool {
			return h.Object(request.Object).Part != "" || h.Object(request.Object).Exists()
		}
		if history.Read(journal, isThere) {
			return recorder.Fault{}, nil
		}
		// Admission comes after a name is generated, so the real message then differs each time too.
		name := cmp.Or(request.Object.Name, token+"-"+rand.String(5))
		return recorder.Fault{Status: http.StatusForbidden, Message: fmt.Sprintf(
			"%[1]s %[2]q is forbidden: exceeded quota: handsoff, requested: count/%[1]s=1, used: count/%[1]s=0, limited: count/%[1]s=0", kind, name)}, nil
	})
}
