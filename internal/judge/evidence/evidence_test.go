package evidence_test

import (
	"net/http"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/handsoff-e2e/handsoff/internal/judge/evidence"
	jt "github.com/handsoff-e2e/handsoff/internal/judge/judgetest"
	"github.com/handsoff-e2e/handsoff/internal/ledger"
)

func newLedger() *jt.Ledger {
	l := jt.New("scope/created")
	l.Process(jt.Operator, ledger.Started)
	return l
}

// open records a list or a watch of the operator's, and returns its Seq.
func open(l *jt.Ledger, request ledger.Request, status int) int {
	request.Operator = jt.Operator
	seq := l.Add(ledger.Entry{Request: &request})
	l.Add(ledger.Entry{Response: &ledger.Response{Request: seq, Status: status}})
	return seq
}

func watch(l *jt.Ledger, selector string) int {
	return open(l, ledger.Request{Verb: "watch", Object: jt.ConfigMap(""), LabelSelector: selector}, http.StatusOK)
}

func deliver(l *jt.Ledger, request int, ref ledger.Ref) {
	item := ledger.Item{Namespace: ref.Namespace, Name: ref.Name, ResourceVersion: l.History.Object(ref).Latest().ResourceVersion}
	l.Add(ledger.Entry{Delivery: &ledger.Delivery{Request: request, Objects: []ledger.Item{item}}})
}

// saying matches a doubt that holds the text, or with no text the lack of one.
func saying(text string) OmegaMatcher {
	if text == "" {
		return BeEmpty()
	}
	return ContainSubstring(text)
}

func TestReached(t *testing.T) {
	const unreached = "ConfigMap ns/decoy did not reach op"
	decoy := jt.ConfigMap("decoy")
	for name, c := range map[string]struct {
		steps    func(*jt.Ledger)
		filtered bool
		doubt    string
	}{
		"a watch has carried it":   {steps: func(l *jt.Ledger) { deliver(l, watch(l, ""), decoy) }},
		"a watch has not yet":      {doubt: unreached, steps: func(l *jt.Ledger) { watch(l, "") }},
		"there is no watch":        {doubt: unreached, steps: func(*jt.Ledger) {}},
		"a selector leaves it out": {filtered: true, steps: func(l *jt.Ledger) { watch(l, "managed=true") }},
		"only one of two selectors does": {doubt: unreached, steps: func(l *jt.Ledger) {
			watch(l, "managed=true")
			watch(l, "!managed")
		}},
		"a later list leaves it out": {filtered: true, steps: func(l *jt.Ledger) {
			open(l, ledger.Request{Verb: "list", Object: jt.ConfigMap(""), LabelSelector: "managed=true"}, http.StatusOK)
		}},
		"it was edited since": {doubt: unreached, steps: func(l *jt.Ledger) {
			deliver(l, watch(l, ""), decoy)
			l.Step(ledger.Edit, decoy, jt.Adds("/data/key"))
		}},
		"the operator was restarted since": {doubt: unreached, steps: func(l *jt.Ledger) {
			deliver(l, watch(l, ""), decoy)
			l.Restart(nil)
		}},
		"a list shows that it is gone": {steps: func(l *jt.Ledger) {
			l.AddStep(ledger.Step{Action: ledger.Delete, Object: decoy, Gone: true}, jt.Gone)
			list := open(l, ledger.Request{Verb: "list", Object: jt.ConfigMap("")}, http.StatusOK)
			l.Add(ledger.Entry{Delivery: &ledger.Delivery{Request: list, ResourceVersion: 100}})
		}},
		"the harness has not seen its own edit": {doubt: "the harness's own watch did not show", steps: func(l *jt.Ledger) {
			l.AddStep(ledger.Step{Action: ledger.Edit, Object: decoy, ResourceVersion: 100})
		}},
	} {
		g, l := NewWithT(t), newLedger()
		l.Decoy("decoy")
		c.steps(l)
		filtered, doubt := evidence.Reached(l.History, l.History.Object(decoy))
		g.Expect(doubt).To(saying(c.doubt), name)
		g.Expect(filtered).To(Equal(c.filtered), name)
	}
}

func TestSeesSaysWhyAControlDidNotArrive(t *testing.T) {
	control := jt.ConfigMap("control")
	for doubt, steps := range map[string]func(*jt.Ledger){
		"":                   func(l *jt.Ledger) { deliver(l, watch(l, ""), control) },
		"op made no request": func(*jt.Ledger) {},
		"op never listed or watched configmaps; it watches secrets": func(l *jt.Ledger) {
			open(l, ledger.Request{Verb: "watch", Object: ledger.Ref{Resource: "secrets"}}, http.StatusOK)
		},
		"refused op's list of configmaps with status 403": func(l *jt.Ledger) {
			open(l, ledger.Request{Verb: "list", Object: jt.ConfigMap("")}, http.StatusForbidden)
		},
		"the profile's filter lacks namespaces: ns, labels: tier=a": func(l *jt.Ledger) { watch(l, "tier=a") },
		"which has no working watch of configmaps":                  func(l *jt.Ledger) { watch(l, "") },
	} {
		l := newLedger()
		l.Control("control")
		steps(l)
		NewWithT(t).Expect(evidence.Sees(l.History, l.History.Object(control))).To(saying(doubt))
	}
}

func TestBroken(t *testing.T) {
	process := func(operator string, event ledger.ProcessEvent, log string) ledger.Entry {
		return ledger.Entry{Process: &ledger.Process{Operator: operator, Event: event, Detail: "detail", LogTail: log}}
	}
	for _, c := range []struct {
		entry ledger.Entry
		doubt string
	}{
		{process(jt.Operator, ledger.Stopped, ""), ""},
		{process(jt.Neighbour, ledger.Exited, ""), ""},
		{process(jt.Operator, ledger.Exited, ""), "op did not keep running (detail), and logged nothing"},
		{process(jt.Operator, ledger.Exited, "panic"), "its log ends:\npanic"},
		{process(jt.Operator, ledger.Survived, ""), "op made a request while it should have been down"},
		{ledger.Entry{Bypass: &ledger.Bypass{User: "admin", Verb: "get", Path: "/api"}}, "around the recorder: get /api, as admin"},
	} {
		l := newLedger()
		l.Add(c.entry)
		NewWithT(t).Expect(evidence.Broken(l.History)).To(saying(c.doubt))
	}
}

func TestAReactionIsTheOperatorsWriteForTheCopy(t *testing.T) {
	g, l := NewWithT(t), newLedger()
	control := l.Control("control")
	subject := l.History.Copy("control")
	l.Patch(control)
	after := l.History.Last.Seq

	l.NeighbourPatch(control)
	l.Patch(l.Control("second"))
	g.Expect(evidence.Reaction(l.History, subject, after)).To(BeNil())

	l.Write(l.Event(control, "Synced"))
	g.Expect(evidence.Reaction(l.History, subject, after)).To(HaveField("Reason", "Synced"))
	g.Expect(evidence.Responses(l.History, subject, after)).To(BeEmpty(), "an Event is no response")

	l.Create(jt.ConfigMap("child"), jt.OwnedBy("control"))
	g.Expect(evidence.Responses(l.History, subject, after)).To(ConsistOf(HaveField("Verb", "create")))
}

func TestRecordedWaitsForAWrite(t *testing.T) {
	g, l := NewWithT(t), newLedger()
	control := l.Control("control")
	request := l.Send(jt.Patch(control))
	g.Expect(evidence.Recorded(l.History, request)).To(ContainSubstring("was not seen"))
	g.Expect(evidence.Recorded(l.History, request-1)).To(BeEmpty())

	l.Answer(request, http.StatusOK, control)
	g.Expect(evidence.Recorded(l.History, request)).To(BeEmpty())
}

func TestAWatchIsResumedOnlyFromWhereItHadGot(t *testing.T) {
	for from, doubt := range map[uint64]string{7: "", 6: "op did not watch configmaps again"} {
		l := newLedger()
		l.Add(ledger.Entry{Delivery: &ledger.Delivery{Request: watch(l, ""), ResourceVersion: 7, Closed: true}})
		open(l, ledger.Request{Verb: "watch", Object: jt.ConfigMap(""), From: from}, http.StatusOK)
		ended := l.History.Process(jt.Operator).Views[0]
		NewWithT(t).Expect(evidence.Resumed(l.History, ended, 7)).To(saying(doubt))
	}
}
