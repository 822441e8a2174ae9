package judge_test

import (
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/handsoff-e2e/handsoff/internal/judge"
	"github.com/handsoff-e2e/handsoff/internal/judge/evidence"
	jt "github.com/handsoff-e2e/handsoff/internal/judge/judgetest"
	"github.com/handsoff-e2e/handsoff/internal/ledger"
)

const perChange = "quiet/per-change"

func burst(l *jt.Ledger, control ledger.Ref) {
	l.Repeat(25, time.Millisecond, func(round int) { l.Patch(control, jt.Sets("/data/count", round)) })
}

func calm(l *jt.Ledger, control ledger.Ref) { l.Patch(control, jt.Sets("/data/count", 1)) }

// tries has a scenario and its replay, for whichever check is selected first.
func tries(first, second func(*jt.Ledger, ledger.Ref), finished bool) func(*jt.Ledger) {
	return func(l *jt.Ledger) {
		first(l, l.Control("first"))
		l.Idle()
		l.Phase(ledger.PhaseConfirm)
		second(l, l.Control("second"))
		l.Idle()
		if finished {
			l.Remark(l.History.Checks[0].ID, ledger.ShownAgain, "")
		}
	}
}

func TestAReplay(t *testing.T) {
	const once = "seen in only one of two tries: op wrote 25 times"
	jt.Run(t, perChange, jt.Cases{
		"it recurs":               {Steps: tries(burst, burst, true), Fails: "op wrote 25 times", Also: []string{perChange}},
		"it does not":             {Steps: tries(burst, calm, true), Warns: once},
		"it shows only then":      {Steps: tries(calm, burst, true), Warns: once},
		"the replay is cut short": {Steps: tries(burst, calm, false), Fails: "op wrote 25 times"},
		"another check's replay": {Fails: "op wrote 25 times", Steps: func(l *jt.Ledger) {
			tries(burst, calm, false)(l)
			l.Remark("events/per-change", ledger.ShownAgain, "")
		}},
	})
}

func TestWhatCannotBeBroughtAboutAgainStands(t *testing.T) {
	for name, steps := range map[string]func(*jt.Ledger){
		"a first install": func(l *jt.Ledger) {
			control := l.Control("control")
			l.Process(jt.Operator, ledger.Started)
			burst(l, control)
		},
		"an upgrade": func(l *jt.Ledger) { burst(l, controlOf(l, "upgrade/workloads")) },
		"a restart": func(l *jt.Ledger) {
			l.Restart(nil)
			l.Settle()
			burst(l, l.Control("control"))
		},
		"a write to a decoy, which rests on no timing": func(l *jt.Ledger) { l.Patch(l.Decoy("decoy")) },
	} {
		t.Run(name, func(t *testing.T) {
			g, l := NewWithT(t), jt.New(perChange)
			steps(l)
			g.Expect(judge.Doubts(l.History)).To(BeEmpty())
			for _, check := range judge.BuiltInChecks() {
				l.Remark(check, ledger.ShownAgain, "")
			}
			g.Expect(l.Finish().Verdict).To(Equal(judge.Fail))
		})
	}
}

func TestAFindingMustRecurOnItsOwnWatch(t *testing.T) {
	g, l := NewWithT(t), jt.New(perChange)
	l.History.Policy.Watches = append(l.History.Policy.Watches, l.History.Policy.Watches[0])
	burst(l, l.Announce(ledger.Copy{Token: "other", Watch: 1, Role: ledger.Control, Object: jt.ConfigMap("other")}))
	tries(burst, burst, true)(l)
	result := jt.Result(l.Finish(), perChange)
	g.Expect(result.Findings).To(HaveLen(2))
	g.Expect(result.Warnings).To(HaveExactElements(HaveField("Message", And(HavePrefix("seen in only one"), ContainSubstring("ns/other")))))
}

func TestADoubtNamesItsScenarioUntilASecondRoundShowsTheFault(t *testing.T) {
	g, l := NewWithT(t), jt.New("preserve/metadata")
	burst(l, l.Control("a"))
	g.Expect(judge.Doubts(l.History)).To(ConsistOf(evidence.Doubt{Check: perChange, Scenario: "preserve/metadata"}))
	l.Settle()
	burst(l, l.Control("b"))
	g.Expect(judge.Doubts(l.History)).To(BeEmpty())
}

func TestADoubtAboutNoCopyNamesTheScenariosOfItsRound(t *testing.T) {
	l := jt.New(created)
	l.Decoy("decoy")
	l.Create(jt.ConfigMap("5d8f"))
	NewWithT(t).Expect(judge.Doubts(l.History)).To(ConsistOf(evidence.Doubt{Check: created, Scenario: created}))
}
