package judge_test

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/handsoff-e2e/handsoff/internal/judge"
	jt "github.com/handsoff-e2e/handsoff/internal/judge/judgetest"
	"github.com/handsoff-e2e/handsoff/internal/judge/rule"
	"github.com/handsoff-e2e/handsoff/internal/ledger"
)

func refute(l *jt.Ledger, check string) {
	l.Idle()
	l.Add(ledger.Entry{Refutation: &ledger.Refutation{Checks: []string{check}}})
}

func TestARefutation(t *testing.T) {
	before := func(refuted string, steps func(*jt.Ledger)) func(*jt.Ledger) {
		return func(l *jt.Ledger) {
			steps(l)
			refute(l, refuted)
		}
	}
	lacks := func(l *jt.Ledger) { l.Remark(perChange, ledger.Missing, "no reaction") }
	jt.Run(t, perChange, jt.Cases{
		"voids a finding that rests on timing": {Steps: before(perChange, jt.OnControl(burst))},
		"but not another scenario's":           {Steps: before(created, jt.OnControl(burst)), Fails: "op wrote 25 times"},
		"voids a remark":                       {Steps: before(perChange, lacks)},
		"but not another check's":              {Steps: before(created, lacks), Inconclusive: "no reaction"},
		"leaves a write to a decoy":            {Steps: before(perChange, func(l *jt.Ledger) { l.Patch(l.Decoy("decoy")) }), Fails: "op wrote to it"},
		"leaves a request that is too large": {Also: []string{"size/request"}, Steps: before(perChange, func(l *jt.Ledger) {
			l.Write(ledger.Request{Verb: "patch", Object: l.Control("control"), Bytes: 1 << 20})
		})},
	})
}

func TestARefutedCheckMustEarnItsPassAgain(t *testing.T) {
	g, l := NewWithT(t), jt.New(created)
	l.Add(ledger.Entry{Evidence: &ledger.Evidence{Check: created}})
	l.Remark(created, ledger.Ended, "")
	refute(l, created)
	l.Phase(ledger.PhaseJudge)
	g.Expect(jt.Result(judge.Judge(l.History), created)).To(HaveField("Summary", "its spec did not finish"))
	l.Remark(created, ledger.Ended, "")
	g.Expect(jt.Result(judge.Judge(l.History), created)).To(HaveField("Summary", "its spec gathered no evidence"))
	g.Expect(l.Finish().Verdict).To(Equal(judge.Pass))
}

func TestAnInterruptKeepsTheVerdictsThatWereReached(t *testing.T) {
	for format, want := range map[int]judge.Verdict{ledger.FormatVersion: judge.Pass, 1: judge.Error} {
		g, l := NewWithT(t), jt.New(created, bystanders)
		l.History.Format = format
		l.Add(ledger.Entry{Evidence: &ledger.Evidence{Check: created}})
		l.Add(ledger.Entry{Evidence: &ledger.Evidence{Check: bystanders}})
		l.Remark(created, ledger.Ended, "")
		l.Remark("", ledger.Error, "interrupted")

		judgement := judge.Judge(l.History)
		g.Expect(judgement).To(And(HaveField("Verdict", judge.Error), HaveField("Reason", "interrupted")))
		g.Expect(jt.Result(judgement, created).Verdict).To(Equal(want), "in format %d", format)
		g.Expect(jt.Result(judgement, bystanders)).To(And(HaveField("Verdict", judge.Error), HaveField("Summary", "interrupted")))
	}
}

func TestALedgerOfFormat1IsJudgedByTheRulesThatNeedNoRounds(t *testing.T) {
	inFormat1 := func(steps func(*jt.Ledger)) func(*jt.Ledger) {
		return func(l *jt.Ledger) {
			l.History.Format = 1
			l.Process(jt.Operator, ledger.Started)
			steps(l)
		}
	}
	jt.Run(t, created, jt.Cases{
		"a write to a control": {Steps: inFormat1(jt.OnControl(calm))},
		"a write to a decoy":   {Steps: inFormat1(func(l *jt.Ledger) { l.Patch(l.Decoy("decoy")) }), Fails: "op wrote to it"},
		"a count for a change": {Steps: inFormat1(jt.OnControl(burst)), Check: perChange, Inconclusive: rule.NeedsNewRun},
		"work after an exit":   {Steps: inFormat1(marks(formerMatch)), Check: "scope/unmatched", Inconclusive: rule.NeedsNewRun},
		"growth on two watches": {Check: "size/growth", Inconclusive: rule.NeedsNewRun, Steps: inFormat1(func(l *jt.Ledger) {
			l.History.Policy.Watches = append(l.History.Policy.Watches, l.History.Policy.Watches[0])
		})},
		"a child beside decoys": {Steps: inFormat1(func(l *jt.Ledger) {
			l.Decoy("decoy")
			l.Create(jt.ConfigMap("5d8f"))
		})},
	})
}
