package judge_test

import (
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/handsoff-e2e/handsoff/internal/base/pointer"
	"github.com/handsoff-e2e/handsoff/internal/judge"
	jt "github.com/handsoff-e2e/handsoff/internal/judge/judgetest"
	"github.com/handsoff-e2e/handsoff/internal/ledger"
	"github.com/handsoff-e2e/handsoff/internal/ledger/policy"
)

const (
	created    = "scope/created"
	bystanders = "scope/bystanders"
)

var theirs = jt.ConfigMap("theirs")

func TestVerdictsRankFindingsOverErrorsOverDoubts(t *testing.T) {
	g, l := NewWithT(t), jt.New(created)
	g.Expect(judge.Judge(l.History).Reason).To(Equal("the run did not finish"))
	g.Expect(l.Finish().Verdict).To(Equal(judge.Pass))

	l.Remark(created, ledger.Missing, "no reaction")
	g.Expect(l.Finish().Verdict).To(Equal(judge.Inconclusive))
	l.Remark("", ledger.Error, "no cluster")
	g.Expect(l.Finish().Verdict).To(Equal(judge.Error))

	l.Patch(theirs)
	g.Expect(l.Finish().Verdict).To(Equal(judge.Fail), "a check that was not selected is judged too")
	l.Waive(bystanders)
	g.Expect(l.Finish().Verdict).To(Equal(judge.Error), "a check that the profile skips is not")
}

func TestARunInWhichNoCheckWasExercisedIsInconclusive(t *testing.T) {
	g := NewWithT(t)
	g.Expect(jt.New("collision/name").Finish()).To(And(
		HaveField("Verdict", judge.Inconclusive), HaveField("Reason", HavePrefix("no check was exercised: for collision/name, no object"))))
	g.Expect(jt.New("collision/name", created).Finish().Verdict).To(Equal(judge.Pass))
}

func TestARuleHoldsAlthoughItsCheckIsNotDeclared(t *testing.T) {
	g, l := NewWithT(t), jt.New("mine/own")
	l.History.Checks = []ledger.Check{{ID: "mine/own"}}
	l.Patch(l.Control("control"))
	g.Expect(l.Finish()).To(And(HaveField("Verdict", judge.Pass), HaveField("Checks", HaveLen(1))))

	l.Patch(theirs)
	g.Expect(l.Finish()).To(And(HaveField("Verdict", judge.Fail), HaveField("Checks", ContainElement(HaveField("ID", bystanders)))))

	l.Waive(bystanders)
	g.Expect(l.Finish().Verdict).To(Equal(judge.Pass))
}

func TestSkippingAScopeCheckLeavesItsWritesToTheOtherRules(t *testing.T) {
	for check, steps := range map[string]func(*jt.Ledger){
		"quiet/idle": func(l *jt.Ledger) { l.Loop(jt.Patch(theirs), "/data/at") },
		"preserve/metadata": func(l *jt.Ledger) {
			l.NeighbourPatch(theirs, jt.Adds("/metadata/labels/a"))
			l.Patch(theirs, jt.Removes("/metadata/labels/a"))
		},
	} {
		g, l := NewWithT(t), jt.New(created)
		l.Store(theirs, jt.Excluded)
		steps(l)
		g.Expect(jt.Charged(l.Finish())).To(ConsistOf(bystanders))

		l.Waive(bystanders)
		judgement := l.Finish()
		g.Expect(jt.Charged(judgement)).To(ConsistOf(check))
		g.Expect(jt.Result(judgement, check).Verdict).To(Equal(judge.Fail))
		g.Expect(jt.Result(judgement, bystanders).Notes).To(ConsistOf(HavePrefix("waived: ConfigMap ns/theirs")))
	}
}

func TestAGapInTheRecordIsInconclusive(t *testing.T) {
	l := jt.New(created)
	l.Add(ledger.Entry{Gap: &ledger.Gap{Operator: jt.Operator, Cause: "it was cut off"}})
	NewWithT(t).Expect(l.Finish()).To(And(HaveField("Verdict", judge.Inconclusive), HaveField("Reason", "the record of op has a gap: it was cut off")))
}

func TestAChangeToADecoyNeedsAKnownAuthor(t *testing.T) {
	for want, managers := range map[judge.Verdict][][]string{judge.Pass: {{"calico"}}, judge.Inconclusive: {{jt.Operator}, nil}} {
		for _, manager := range managers {
			l := jt.New(created)
			l.Patch(l.Control("control"))
			l.Store(l.Decoy("decoy"), jt.Adds("/metadata/annotations/a"), jt.By(manager...))
			NewWithT(t).Expect(l.Finish().Verdict).To(Equal(want), "by %q", manager)
		}
	}
}

func TestWithNoAuditLogAnUnrecordedChangeToADecoyNeedsAKnownWriter(t *testing.T) {
	for name, c := range map[string]struct {
		manager string
		path    pointer.Pointer
		want    judge.Verdict
	}{
		"the operator's name, on any field": {jt.Operator, "/status/phase", judge.Inconclusive},
		"a new name, on metadata":           {"kubectl-annotate", "/metadata/annotations/a", judge.Inconclusive},
		"a new name, on status":             {"balancer", "/status/address", judge.Pass},
		"a name from before the start":      {"resident", "/metadata/annotations/a", judge.Pass},
		"a name that the profile lists":     {"listed", "/metadata/annotations/a", judge.Pass},
		"the control plane":                 {"kube-controller-manager", "/metadata/annotations/a", judge.Pass},
	} {
		l := jt.New(created)
		l.Cluster(ledger.Cluster{Unaudited: true, OtherWriters: []string{"listed"}})
		l.Store(jt.ConfigMap("old"), jt.By("resident"))
		l.Process(jt.Operator, ledger.Started)
		l.Patch(l.Control("control"))
		l.Store(l.Decoy("decoy"), jt.Adds(c.path), jt.By(c.manager))
		NewWithT(t).Expect(l.Finish().Verdict).To(Equal(c.want), name)
	}
}

func TestACheckPassesOnlyWithEvidenceFromASpecThatEnded(t *testing.T) {
	evidence := ledger.Entry{Evidence: &ledger.Evidence{Check: created}}
	remark := func(kind ledger.RemarkKind) ledger.Entry {
		return ledger.Entry{Remark: &ledger.Remark{Check: created, Kind: kind, Text: "its words"}}
	}
	for _, c := range []struct {
		entries []ledger.Entry
		verdict judge.Verdict
		summary string
	}{
		{[]ledger.Entry{evidence, remark(ledger.Ended)}, judge.Pass, "no decoy written"},
		{[]ledger.Entry{evidence}, judge.Error, "its spec did not finish"},
		{[]ledger.Entry{remark(ledger.Ended)}, judge.Inconclusive, "its spec gathered no evidence"},
		{[]ledger.Entry{evidence, remark(ledger.Failed), remark(ledger.Ended)}, judge.Fail, "its words"},
		{[]ledger.Entry{evidence, remark(ledger.Warning), remark(ledger.Ended)}, judge.Warn, "its words"},
		{[]ledger.Entry{remark(ledger.Skipped)}, judge.Skip, "its words"},
	} {
		l := jt.New(created)
		for _, entry := range c.entries {
			l.Add(entry)
		}
		l.Phase(ledger.PhaseJudge)
		result := jt.Result(judge.Judge(l.History), created)
		NewWithT(t).Expect(result).To(And(HaveField("Verdict", c.verdict), HaveField("Summary", HavePrefix(c.summary))))
	}
}

func TestARunThatLeftItsClusterUpIsAnErrorAlthoughItsChecksPass(t *testing.T) {
	g, l := NewWithT(t), jt.New(created)
	l.Remark(ledger.ClusterUp, ledger.Began, "")
	l.Remark(ledger.ClusterUp, ledger.Ended, "")
	g.Expect(l.Finish().Reason).To(Equal("the run did not finish"))

	l.Remark(ledger.ClusterDown, ledger.Error, "it is still there")
	judgement := l.Finish()
	g.Expect(judgement).To(And(HaveField("Verdict", judge.Error), HaveField("Reason", "it is still there")))
	g.Expect(jt.Result(judgement, created).Verdict).To(Equal(judge.Pass))
}

func TestAnExceptionIsShownWithTheCheckThatItMattersTo(t *testing.T) {
	l := jt.New(created)
	l.History.Policy.Allow = []policy.Allow{{Resource: "nodes", Reason: "it labels them"}}
	l.History.Policy.Refusals = []policy.Allow{{Resource: "secrets"}}
	l.History.Policy.Watches[0].Heartbeats = []policy.Heartbeat{{Path: "/status/seen", Every: policy.Duration(time.Minute)}}
	l.History.Policy.Watches[0].Owns = []policy.Owned{{Resource: "services"}}

	shown := map[string]string{}
	for _, result := range l.Finish().Checks {
		for _, exception := range result.Exceptions {
			shown[result.ID] += exception.String()
		}
	}
	NewWithT(t).Expect(shown).To(Equal(map[string]string{
		bystanders:          "allow: {resource: nodes} (it labels them)",
		"rbac/refused":      "refusals: {resource: secrets}",
		"quiet/idle":        "heartbeats: /status/seen every 1m0s",
		"preserve/metadata": "owns: services",
		"preserve/fields":   "owns: services",
		"preserve/race":     "owns: services",
	}))
}

func TestACheckIsNotExercisedIfItsScenarioSaysSo(t *testing.T) {
	l := jt.New(created)
	l.Remark(created, ledger.NotExercised, "no reaction")
	NewWithT(t).Expect(l.Finish().Checks[0].NotExercised).To(HaveExactElements("no reaction"))
}

func TestAnOperatorThatDoesTheNodesJobIsToldHowToStopThat(t *testing.T) {
	g, l := NewWithT(t), jt.New(created)
	l.Cluster(ledger.Cluster{SimulatedNode: true})
	service := ledger.Ref{Resource: "services", Namespace: "ns", Name: "web"}
	l.Store(service, jt.By("kubelet"), jt.Adds("/status/loadBalancer/ingress"))
	l.Patch(service, jt.Adds("/metadata/annotations/a"))
	g.Expect(l.Finish().Notes).To(BeEmpty())
	l.Patch(service, jt.Sets("/status/loadBalancer/ingress/0/ip", 1))
	g.Expect(l.Finish().Notes).To(ContainElement(ContainSubstring("[-load-balancer]")))
}
