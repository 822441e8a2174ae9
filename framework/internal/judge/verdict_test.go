package judge_test

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/handsoff-e2e/handsoff/framework/internal/base/pointer"
	"github.com/handsoff-e2e/handsoff/framework/internal/judge"
	jt "github.com/handsoff-e2e/handsoff/framework/internal/judge/judgetest"
	"github.com/handsoff-e2e/handsoff/framework/internal/ledger"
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
