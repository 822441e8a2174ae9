package input_test

import (
	"testing"

	. "github.com/onsi/gomega"

	jt "github.com/handsoff-e2e/handsoff/internal/judge/judgetest"
	"github.com/handsoff-e2e/handsoff/internal/ledger"
)

const stack = "panic: nil map\n\ngoroutine 1 [running]:\nmain.proxy(0x1)\n\t/src/op.go:12 +0x1\n"

func TestPanics(t *testing.T) {
	exits := func(log string, then ledger.ProcessEvent) func(*jt.Ledger) {
		return jt.OnControl(func(l *jt.Ledger, _ ledger.Ref) {
			l.Add(ledger.Entry{Process: &ledger.Process{Operator: l.History.Operator, Event: ledger.Exited, Detail: "exit status 2", LogTail: log}})
			if then != "" {
				l.Process(l.History.Operator, then)
				l.Process(l.History.Operator, ledger.Started)
			}
		})
	}
	jt.Run(t, "input/panic", jt.Cases{
		"none": {Steps: jt.OnControl(func(*jt.Ledger, ledger.Ref) {}), Passes: "no panic"},
		"one that it recovers from": {Fails: "for ConfigMap ns/second, op panicked: nil map", Steps: func(l *jt.Ledger) {
			l.Control("first")
			l.Control("second")
			l.Add(ledger.Entry{Panic: &ledger.Panic{Text: stack, Tokens: []string{"second"}}})
		}},
		"an exit on an unusual input":          {Steps: exits("bad value", ledger.ExitHandled), Fails: "for ConfigMap ns/control, op exited (exit status 2)"},
		"an exit on the loss of its Lease":     {Steps: exits(stack, ledger.ExitExpected)},
		"a panic before it was sent an object": {Steps: exits(stack, ""), Inconclusive: "did not keep running"},
	})
}

func TestAPanicThatIsAlsoLoggedAsAnErrorIsOneFinding(t *testing.T) {
	l := jt.New("input/panic")
	l.Control("control")
	l.Add(ledger.Entry{Panic: &ledger.Panic{Text: stack}})
	l.Add(ledger.Entry{Panic: &ledger.Panic{Text: `msg="Reconciler error" err="panic: nil map [recovered]"`}})
	NewWithT(t).Expect(jt.Messages(l.Finish())).To(ConsistOf(HaveSuffix("op panicked: nil map")))
}
