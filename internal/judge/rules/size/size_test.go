package size_test

import (
	"maps"
	"net/http"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/handsoff-e2e/handsoff/internal/base/pointer"
	jt "github.com/handsoff-e2e/handsoff/internal/judge/judgetest"
	"github.com/handsoff-e2e/handsoff/internal/judge/rules/size"
	"github.com/handsoff-e2e/handsoff/internal/ledger"
)

// mentioning is a patch whose body holds the large control's token.
func mentioning(ref ledger.Ref, bytes int) ledger.Request {
	return ledger.Request{Verb: "patch", Object: ref, Bytes: bytes, Mentions: []string{"large"}}
}

func TestRequest(t *testing.T) {
	write := func(verb string, bytes int) func(*jt.Ledger) {
		return func(l *jt.Ledger) {
			l.Write(ledger.Request{Verb: verb, Object: l.Control("control"), Bytes: bytes}, jt.Grows(0))
		}
	}
	idleApplies := func(afterRestart int) func(*jt.Ledger) {
		return func(l *jt.Ledger) {
			apply := ledger.Request{Verb: "apply", Object: l.Control("control"), Bytes: 50_000}
			l.Write(apply)
			l.Write(apply, jt.Grows(1))
			l.Write(apply)
			l.Process(jt.Operator, ledger.Started)
			for range afterRestart {
				l.Write(apply)
			}
		}
	}
	jt.Run(t, "size/request", jt.Cases{
		"a patch at the limit":     {Steps: write("patch", 32<<10)},
		"a patch over the limit":   {Steps: write("patch", 32<<10+1), Fails: "over limits.patchBytes"},
		"an apply at the limit":    {Steps: write("apply", 256<<10)},
		"an update over the limit": {Steps: write("update", 256<<10+1), Fails: "over limits."},
		"a large CRD": {Steps: func(l *jt.Ledger) {
			crd := ledger.Ref{Group: "apiextensions.k8s.io", Resource: "customresourcedefinitions", Name: "a"}
			l.Write(ledger.Request{Verb: "create", Object: crd, Bytes: 1 << 20}, jt.Grows(0))
		}},

		"idle applies, never two in a row": {Steps: idleApplies(1)},
		"two idle applies in a row":        {Steps: idleApplies(2), Fails: "repeated apply that changes nothing"},

		"an update of the large control": {Steps: func(l *jt.Ledger) {
			l.Write(ledger.Request{Verb: "update", Object: l.LargeControl(), Bytes: 1 << 20}, jt.Grows(0))
		}},
		"a patch that holds the large input": {Steps: func(l *jt.Ledger) {
			l.LargeControl()
			l.Write(mentioning(l.Create(jt.ConfigMap("inputs")), 300_100), jt.Grows(1))
		}},
		"a large patch that only names the large control": {Fails: "over limits.patchBytes", Steps: func(l *jt.Ledger) {
			l.LargeControl()
			l.Write(mentioning(l.Create(jt.ConfigMap("journal")), 60_000), jt.Grows(1))
		}},
	})
}

func TestThePeaksCountEveryWrite(t *testing.T) {
	l := jt.New("size/request")
	large := l.LargeControl()
	l.Write(mentioning(l.Create(jt.ConfigMap("journal")), 60_000), jt.Grows(1))
	l.Write(ledger.Request{Verb: "update", Object: large, Bytes: 300_100}, jt.Grows(1))
	NewWithT(t).Expect(size.PeaksOf(l.History)).To(Equal(size.Peaks{Writes: 3, PatchBytes: 60_000, LargeInputBytes: 300_100}))
}

func annotates(key string, bytes int) jt.Change {
	return func(v *ledger.Version) {
		jt.Sets(pointer.To("metadata", "annotations", key), bytes)(v)
		annotations := map[string]int{}
		maps.Copy(annotations, v.Annotations)
		annotations[key] = bytes
		v.Annotations = annotations
	}
}

func TestAnnotations(t *testing.T) {
	jt.Run(t, "size/annotations", jt.Cases{
		"a large one": {Fails: "70,000 B of annotations", Steps: func(l *jt.Ledger) {
			l.Patch(l.Control("control"), annotates("big", 70_000), jt.By(jt.Operator))
		}},
		// A patch that changes nothing is answered with the version that another has just stored.
		"another writer's, in the answer to an idle patch": {Steps: func(l *jt.Ledger) {
			control := l.Control("control")
			request := l.Send(jt.Patch(control))
			l.Store(control, annotates("big", 70_000), jt.By("kubectl"))
			l.Answer(request, http.StatusOK, control)
		}},
		"the same, where only the bodies tell who wrote it": {Steps: func(l *jt.Ledger) {
			control := l.Control("control")
			request := l.Send(jt.Patch(control))
			twin := l.Send(ledger.Request{Operator: jt.Neighbour, Verb: "patch", Object: control, Annotations: []string{"big"}})
			l.Store(control, annotates("big", 70_000))
			l.Answer(request, http.StatusOK, control)
			l.Answer(twin, http.StatusOK, control)
		}},
	})
}

func TestNeighbours(t *testing.T) {
	jt.Run(t, "size/neighbours", jt.Cases{
		"one that writes to a control": {Steps: func(l *jt.Ledger) { l.NeighbourPatch(l.Control("control"), jt.Grows(1)) }},
		"one that does not":            {Skips: "not exercised: other wrote to no control", Steps: func(l *jt.Ledger) { l.Control("control") }},
		"one that exits": {Inconclusive: "other", Steps: func(l *jt.Ledger) {
			l.NeighbourPatch(l.Control("control"), jt.Grows(1))
			l.Process(jt.Neighbour, ledger.Exited)
		}},
	})
}
