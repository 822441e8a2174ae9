package scenarios

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/rand"

	"github.com/handsoff-e2e/handsoff/internal/base/concurrently"
	"github.com/handsoff-e2e/handsoff/internal/ledger"
	"github.com/handsoff-e2e/handsoff/internal/ledger/history"
	"github.com/handsoff-e2e/handsoff/internal/ledger/repetition"
	"github.com/handsoff-e2e/handsoff/internal/record/recorder"
	"github.com/handsoff-e2e/handsoff/internal/run/fixture"
	"github.com/handsoff-e2e/handsoff/internal/run/rounds"
)

var failure = []rounds.Scenario{
	{ID: "failure/companion", Says: "an object can be deleted after what it refers to", Run: companionsGoFirst},
	{ID: "failure/namespace", Says: "an object can be deleted along with its namespace", Run: namespaceGoesFirst},
	{ID: "failure/quota", Says: "the retries of a refused child back off", Run: exceededQuota},
}

// A cleanup may need a Secret or a config which has gone.
func companionsGoFirst(s *rounds.Stage) {
	needsSeveralControls(s)
	if len(s.Watch.Model.Companions) == 0 {
		s.Skip("the sample has no companion of its own")
	}
	control := workingControl(s, fixture.Order{Alone: true})
	deleteAround(s, control, s.Members(control, func(_ *history.History, member *history.Object) bool { return member.Part == ledger.Companion }))
}

// A cleanup may also need a child, or have to create something. The namespace controller may choose any order, and this is the worst.
func namespaceGoesFirst(s *rounds.Stage) {
	needsSeveralControls(s)
	if !s.Watch.HasFreeNamespace() {
		s.Skip("a control cannot have a namespace to itself")
	}
	control := workingControl(s, fixture.Order{Alone: true})
	content := s.Members(control, func(h *history.History, member *history.Object) bool {
		return member.Namespace == control.Namespace && (member.Part == ledger.Companion || rounds.IsChild(h, member))
	})
	s.Must(s.Factory.DeleteUnlessProtected(s.Ctx, ledger.Ref{Resource: "namespaces", Name: control.Namespace}))
	deleteAround(s, control, content)
}

func deleteAround(s *rounds.Stage, control *fixture.Object, first []ledger.Ref) {
	control.Excused = true
	deleteAll(s, first)
	s.Settle()
	deleteAndAwait(s, control)
}

func deleteAll(s *rounds.Stage, objects []ledger.Ref) {
	s.Must(concurrently.Each(objects, func(ref ledger.Ref) error { return s.Factory.DeleteUnlessProtected(s.Ctx, ref) }))
}

// maxStarved bounds the controls whose reconciles keep failing.
const maxStarved = 3

// An error whose text differs each time may wake the operator through its status.
func exceededQuota(s *rounds.Stage) {
	needsSeveralControls(s)
	kinds, _ := onePerKind(slices.DeleteFunc(usualChildren(s), func(child ledger.Ref) bool { return child.Namespace == "" }))
	if len(kinds) == 0 {
		s.Skip(s.Operator() + " makes no child in a namespace")
	}
	// A quota is most often on what runs pods.
	running := slices.DeleteFunc(slices.Clone(kinds), func(child ledger.Ref) bool { return !child.GetsSidecars() })
	kinds = slices.Concat(running, slices.DeleteFunc(kinds, ledger.Ref.GetsSidecars))

	// A restart would begin the back-off anew.
	s.Until(rounds.LastWindow)
	var controls []*fixture.Object
	for _, child := range kinds[:min(len(kinds), maxStarved)] {
		controls = append(controls, s.CreateControl(fixture.Order{Role: ledger.StarvedControl, Alone: true, Announce: func(control *fixture.Object) {
			s.DisturbWrites(control.Token, refuseToCreate(s, control.Token, child.GroupResource()))
		}}))
	}
	s.SettleUnprobed()
	awaitNone := func(what string, limit time.Duration, pending func(repetition.Retries) bool) {
		s.Await(what, limit, func(h *history.History) bool {
			return !slices.ContainsFunc(controls, func(control *fixture.Object) bool { return pending(repetition.RetriesOf(h, h.Copy(control.Token))) })
		})
	}
	awaitNone("a try to create the child", s.Limits().Window, func(r repetition.Retries) bool { return len(r.Writes) == 0 })
	awaitNone("evenly paced retries to back off", s.Limits().Timeout, func(r repetition.Retries) bool { return r.MayYetBackOff(s.Journal.Now()) })
}

// refuseToCreate answers in the API server's words.
func refuseToCreate(s *rounds.Stage, token string, kind schema.GroupResource) rounds.Disturber {
	return func(request ledger.Request) (recorder.Fault, error) {
		isThere := func(h *history.History) bool {
			return h.Object(request.Object).Part != "" || h.Object(request.Object).Exists()
		}
		if request.Object.GroupResource() != kind || !request.MayCreate() || request.Verb == "update" || rounds.Read(s, isThere) {
			return recorder.Fault{}, nil
		}
		// Admission comes after a name is generated, so the real message then differs each time too.
		name := cmp.Or(request.Object.Name, token+"-"+rand.String(5))
		return recorder.Fault{Status: http.StatusForbidden, Message: fmt.Sprintf(
			"%[1]s %[2]q is forbidden: exceeded quota: handsoff, requested: count/%[1]s=1, used: count/%[1]s=0, limited: count/%[1]s=0", kind, name)}, nil
	}
}
