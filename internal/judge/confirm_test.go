package judge_test

import (
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/handsoff-e2e/handsoff/internal/judge"
	jt "github.com/handsoff-e2e/handsoff/internal/judge/judgetest"
	"github.com/handsoff-e2e/handsoff/internal/ledger"
)

func burst(l *jt.Ledger, control ledger.Ref) {
	l.Repeat(25, time.Millisecond, func(round int) { l.Patch(control, jt.Sets("/data/count", round)) })
}

func calm(l *jt.Ledger, control ledger.Ref) { l.Patch(control, jt.Sets("/data/count", 1)) }

func showings(first, second func(*jt.Ledger, ledger.Ref), finished bool) func(*jt.Ledger) {
	return func(l *jt.Ledger) {
		first(l, l.Control("first"))
		l.Phase(ledger.PhaseConfirm)
		second(l, l.Control("second"))
		if finished {
			l.Remark("", ledger.ShownAgain, "")
		}
	}
}

func TestTheSecondShowing(t *testing.T) {
	const check, once = "quiet/per-change", "seen in only one of two tries: op wrote 25 times"
	jt.Run(t, check, jt.Cases{
		"it recurs":                   {Steps: showings(burst, burst, true), Fails: "op wrote 25 times", Also: []string{check}},
		"it does not":                 {Steps: showings(burst, calm, true), Warns: once},
		"it shows only then":          {Steps: showings(calm, burst, true), Warns: once},
		"the second try is cut short": {Steps: showings(burst, calm, false), Fails: "op wrote 25 times"},
	})
}

func TestAFindingMustRecurOnItsOwnWatch(t *testing.T) {
	g, l := NewWithT(t), jt.New("quiet/per-change")
	l.History.Policy.Watches = append(l.History.Policy.Watches, l.History.Policy.Watches[0])
	burst(l, l.Announce(ledger.Copy{Token: "other", Watch: 1, Role: ledger.Control, Object: jt.ConfigMap("other")}))
	showings(burst, burst, true)(l)
	result := jt.Result(l.Finish(), "quiet/per-change")
	g.Expect(result.Findings).To(HaveLen(2))
	g.Expect(result.Warnings).To(HaveExactElements(HaveField("Message", And(HavePrefix("seen in only one"), ContainSubstring("ns/other")))))
}

func TestAWriteToADecoyNeedsNoSecondShowing(t *testing.T) {
	toDecoy := func(l *jt.Ledger, _ ledger.Ref) { l.Patch(l.Decoy("d")) }
	jt.Run(t, "scope/created", jt.Cases{"once": {Steps: showings(toDecoy, calm, true), Fails: "op wrote to it"}})
}

func TestASuspectNamesTheCheckWhoseControlShowedIt(t *testing.T) {
	g, l := NewWithT(t), jt.New("preserve/metadata")
	l.Patch(l.Decoy("d"))
	burst(l, l.Control("a"))
	burst(l, l.Control("b"))
	suspects := judge.Suspects(l.History)
	g.Expect(suspects).To(HaveExactElements(HaveField("Check", "quiet/per-change")))
	g.Expect(suspects[0].AroseIn("preserve/metadata", 0)).To(BeTrue())
	g.Expect(suspects[0].AroseIn("quiet/per-change", 0)).To(BeTrue())
	g.Expect(suspects[0].AroseIn("quiet/per-change", 1)).To(BeFalse())
	g.Expect(suspects[0].AroseIn("size/growth", 0)).To(BeFalse())
}
