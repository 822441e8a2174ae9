package evidence_test

import (
	"net/http"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/handsoff-e2e/handsoff/internal/judge/evidence"
	jt "github.com/handsoff-e2e/handsoff/internal/judge/judgetest"
	"github.com/handsoff-e2e/handsoff/internal/ledger"
	"github.com/handsoff-e2e/handsoff/internal/ledger/policy"
)

func notWorking(why string) jt.Change { return func(v *ledger.Version) { v.NotWorking = why } }

func refuseChild(l *jt.Ledger, status int) {
	request := ledger.Request{Verb: "create", Object: jt.ConfigMap("a-1"), Lineage: ledger.Lineage{Tokens: []string{"a"}}}
	l.Refuse(request, ledger.Response{Status: status, Message: "image is required"})
}

func TestWorking(t *testing.T) {
	const refused = "answers its create of ConfigMap with 422: image is required"
	control := jt.ConfigMap("a")
	for name, c := range map[string]struct {
		steps                       func(*jt.Ledger)
		whereNotNeeded, whereNeeded string
	}{
		"it is stamped": {steps: func(l *jt.Ledger) { l.Patch(control, jt.Adds("/metadata/annotations/a")) }},
		"its status objects": {whereNeeded: "is not in its working state: no URL", steps: func(l *jt.Ledger) {
			l.Patch(control, jt.Adds("/status"), notWorking("no URL"))
		}},
		"a status that is not the operator's objects": {steps: func(l *jt.Ledger) {
			l.Store(control, jt.Adds("/status"), notWorking("unschedulable"))
			l.Patch(control, jt.Adds("/metadata/annotations/a"))
		}},
		"every write is refused": {whereNotNeeded: refused, whereNeeded: refused, steps: func(l *jt.Ledger) {
			refuseChild(l, http.StatusUnprocessableEntity)
		}},
		"one write is refused": {whereNeeded: refused, steps: func(l *jt.Ledger) {
			refuseChild(l, http.StatusUnprocessableEntity)
			refuseChild(l, http.StatusUnprocessableEntity)
			l.Create(jt.ConfigMap("a-2"), jt.Naming("a"))
		}},
		"a retry gets through": {steps: func(l *jt.Ledger) {
			refuseChild(l, http.StatusForbidden)
			refuseChild(l, http.StatusForbidden)
			l.Create(jt.ConfigMap("a-1"), jt.Naming("a"))
		}},
		"a retry gets through under another name": {steps: func(l *jt.Ledger) {
			refuseChild(l, http.StatusForbidden)
			l.Create(jt.ConfigMap("a-2"), jt.Naming("a"))
		}},
		"the child exists already": {steps: func(l *jt.Ledger) { refuseChild(l, http.StatusConflict) }},
		"the refusal is declared": {steps: func(l *jt.Ledger) {
			l.History.Policy.Refusals = []policy.Allow{{Resource: "configmaps"}}
			refuseChild(l, http.StatusForbidden)
		}},
	} {
		t.Run(name, func(t *testing.T) {
			g, l := NewWithT(t), newLedger()
			l.Control("a")
			c.steps(l)
			g.Expect(evidence.Working(l.History, l.History.Copy("a"))).To(saying(c.whereNotNeeded))
			l.History.Policy.Watches[0].NeedsWorkingState = true
			g.Expect(evidence.Working(l.History, l.History.Copy("a"))).To(saying(c.whereNeeded))
		})
	}
}

func TestOnlyAWriteThatKeepsBeingRefusedIsTold(t *testing.T) {
	g, l := NewWithT(t), newLedger()
	l.Control("a")
	refuseChild(l, http.StatusUnprocessableEntity)
	g.Expect(evidence.Refusals(l.History)).To(BeEmpty())
	refuseChild(l, http.StatusUnprocessableEntity)
	g.Expect(evidence.Refusals(l.History)).To(ConsistOf(HavePrefix("op's create of ConfigMap was refused 2 times, with 422: image is required")))
	l.Create(jt.ConfigMap("a-1"), jt.Naming("a"))
	g.Expect(evidence.Refusals(l.History)).To(BeEmpty())
}

func TestAWarningEventIsNoWork(t *testing.T) {
	g, l := NewWithT(t), newLedger()
	l.History.Policy.Watches[0].NeedsWorkingState = true
	complaint := l.Event(l.Control("a"), "NoIssuer")
	complaint.Warning = true
	l.Write(complaint)
	g.Expect(evidence.Reaction(l.History, l.History.Copy("a"), 0)).To(BeNil())
	g.Expect(evidence.Ignored(l.History, l.History.Copy("a"))).To(ContainSubstring("but a Warning Event (NoIssuer"))
}

func TestAConfigForAllMatchesIsAReactionUntilAWriteNamesOne(t *testing.T) {
	g, l := NewWithT(t), newLedger()
	first := l.Control("a")
	config := l.Create(jt.ConfigMap("routes"), jt.Grows(0))
	l.Control("b")
	second := l.History.Copy("b")
	l.Patch(config, jt.Stamps("/data/at", 1))
	g.Expect(evidence.Reaction(l.History, second, second.Seq)).To(BeNil(), "a timestamp is no work")
	l.Patch(config, jt.Sets("/data/routes", 2))
	g.Expect(evidence.Reaction(l.History, second, second.Seq)).NotTo(BeNil())
	l.Patch(first, jt.Adds("/status"))
	g.Expect(evidence.Reaction(l.History, second, second.Seq)).To(BeNil())
}

func TestACommandInAControlsPodIsAReaction(t *testing.T) {
	g, l := NewWithT(t), newLedger()
	l.Control("a")
	l.Control("b")
	pod := ledger.Ref{Resource: "pods", Namespace: "ns", Name: "a-0"}
	l.Store(pod, jt.OwnedBy("a"))
	l.Send(ledger.Request{Verb: "create", Object: pod, Subresource: "exec"})
	g.Expect(evidence.Reaction(l.History, l.History.Copy("a"), 0)).To(HaveField("Subresource", "exec"))
	g.Expect(evidence.Reaction(l.History, l.History.Copy("b"), 0)).To(BeNil())
}

func TestAWriteForALaterStepDoesNotAnswerAnEdit(t *testing.T) {
	g, l := NewWithT(t), jt.New("scope/created")
	control := l.Control("a")
	edit := ledger.Step{Action: ledger.Edit, Object: control, Field: "/data/v"}
	l.AddStep(edit, jt.Grows(1))
	l.Step(ledger.Delete, control)
	l.Patch(control)
	g.Expect(evidence.Extents(l.History)).To(HaveExactElements(HaveField("EditIgnored", true)))

	l.AddStep(edit, jt.Grows(1))
	l.Patch(control)
	g.Expect(evidence.Extents(l.History)).To(HaveExactElements(HaveField("EditIgnored", false)))
}
