package writes

import (
	"slices"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/handsoff-e2e/handsoff/internal/ledger"
	"github.com/handsoff-e2e/handsoff/internal/ledger/ledgertest"
)

var someWrites = List{
	{Line: 1, Verb: "patch", Resource: "pods", Namespace: "a", Name: "web-1", Bytes: 100, Changed: []string{"/metadata/labels/x~1y"}},
	{Line: 2, Verb: "apply", Group: "apps", Resource: "deployments", Subresource: "status", Namespace: "b", Name: "web", Bytes: 101, Changed: []string{"/status/conditions"}},
	{Line: 3, Verb: "create", Resource: "namespaces", Name: "a", Changed: []string{""}},
	{Line: 4, Verb: "patch", Resource: "pods", Namespace: "a", Name: "db", Status: 409},
}

func TestConditions(t *testing.T) {
	for _, c := range []struct {
		condition Condition
		lines     []int
	}{
		{Verb("patch"), []int{1, 4}},
		{Verb("apply", "create"), []int{2, 3}},
		{To("deployments"), []int{2}},
		{To("deployments.apps/status"), []int{2}},
		{To("deployments.other"), nil},
		{To("pods/status"), nil},
		{Named("web*"), []int{1, 2}},
		{Named("a/*"), []int{1, 4}},
		{LargerThan(100), []int{2}},
		{Changing("/metadata/labels"), []int{1, 3}},
		{Changing("/metadata/labels/x"), []int{3}},
		{Changing("/status/conditions/0/type"), []int{2, 3}},
		{ChangingOnly("/metadata", "/status"), []int{1, 2, 4}},
		{ChangingOnly("/status/conditions/0"), []int{4}},
	} {
		var lines []int
		for _, w := range someWrites.Where(c.condition) {
			lines = append(lines, w.Line)
		}
		NewWithT(t).Expect(lines).To(Equal(c.lines), c.condition.says)
	}
}

func TestAConditionThatNoWriteCanMeetPanics(t *testing.T) {
	for want, misspelt := range map[string]func(){
		`Verb: "PATCH" is not one of create`: func() { Verb("create", "PATCH") },
		"lower-case plural":                  func() { To("ConfigMap") },
		"a glob":                             func() { Named("[") },
		"a JSON pointer":                     func() { Changing("spec.replicas") },
		"slash is written ~1":                func() { ChangingOnly("/spec", "/metadata/labels/x/y") },
	} {
		NewWithT(t).Expect(misspelt).To(PanicWith(ContainSubstring(want)))
	}
}

func TestMatchers(t *testing.T) {
	g := NewWithT(t)
	g.Expect(someWrites).To(Include(Verb("patch"), Named("db")))
	g.Expect(someWrites).NotTo(Include(Verb("create"), Named("db")))
	g.Expect(someWrites).NotTo(All(To("pods")))
	g.Expect(someWrites.Where(Verb("patch"))).To(All(To("pods"), Named("a/*")))
	g.Expect(List{}).NotTo(All(To("pods")))
	g.Expect(List{}).NotTo(Include())
	g.Expect(Include().Match(someWrites[0])).Error().To(MatchError(ContainSubstring("not a writes.Write")))
	g.Expect(All(To("pods")).Match(nil)).Error().To(HaveOccurred())
}

func TestAFailureShowsTheWritesAtFault(t *testing.T) {
	g := NewWithT(t)
	g.Expect(All(To("pods")).FailureMessage(someWrites)).To(And(
		HavePrefix("expected only writes to pods, and found otherwise in 2 writes\n"),
		ContainSubstring("APPLY deployments.apps/status b/web  101 B"), Not(ContainSubstring("web-1")),
	))
	g.Expect(All(To("pods")).FailureMessage(List{})).To(HaveSuffix("found no write at all"))
	g.Expect(Include(Verb("delete")).FailureMessage(someWrites)).To(ContainSubstring("found none among 4 writes\n  0.000s  PATCH pods a/web-1"))
	g.Expect(BeEmpty().FailureMessage(slices.Repeat(someWrites, 1000))).To(And(ContainSubstring("... 3980 more"), ContainSubstring("(ledger.jsonl:4)")))
}

func TestReadTellsWhatEachWriteChanged(t *testing.T) {
	g, s := NewWithT(t), ledgertest.NewScript(t, "op")
	control, untracked := s.Copy(ledgertest.Growth, ledger.Control, "control"), ledger.Ref{Resource: "widgets", Name: "w"}
	s.Annotate(control, "a")
	s.Answer(s.Send(ledger.Request{Verb: "patch", Object: control}), control, s.Revision())
	s.Add(ledger.Entry{Response: &ledger.Response{Request: s.Send(ledger.Request{Verb: "delete", Object: control}), Status: 403}})
	s.Answer(s.Send(ledger.Request{Verb: "patch", Object: untracked}), untracked, 1)
	s.Add(ledger.Entry{Request: &ledger.Request{Operator: "neighbour", Write: true, Verb: "patch", Object: control}})
	g.Expect(Read(s.Finish())).To(HaveExactElements(
		And(HaveField("Changed", ConsistOf("/metadata/annotations/demo~1note")), HaveField("Check", ledgertest.Growth)),
		HaveField("Changed", BeEmpty()),
		And(HaveField("Changed", BeEmpty()), HaveField("Status", 403)),
		And(HaveField("Changed", ConsistOf("")), HaveField("Check", "")),
	))
}

func TestARunWithoutEvidenceGivesItsWritesWithAnError(t *testing.T) {
	g, text := NewWithT(t), ledgertest.Format1(t)
	list, err := Read(ledgertest.Save(t, text[:len(text)/2]))
	g.Expect(list).NotTo(BeEmpty())
	g.Expect(err).To(MatchError(ContainSubstring("did not finish")))

	s := ledgertest.NewScript(t, "op")
	s.Add(ledger.Entry{Process: &ledger.Process{Operator: "op", Event: ledger.Exited}})
	g.Expect(Read(s.Finish())).Error().To(MatchError(ContainSubstring("op did not keep running")))
}
