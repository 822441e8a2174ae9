package reads_test

import (
	"testing"
	"time"

	jt "github.com/handsoff-e2e/handsoff/internal/judge/judgetest"
	"github.com/handsoff-e2e/handsoff/internal/ledger"
)

var secrets = ledger.Ref{Resource: "secrets"}

// list has the operator read 1,000 bytes, as of resourceVersion 7.
func list(l *jt.Ledger, request ledger.Request) {
	request.Verb = "list"
	l.Add(ledger.Entry{Delivery: &ledger.Delivery{Request: l.Read(request), ResourceVersion: 7, Bytes: 1000}})
}

func listAll(l *jt.Ledger, _ int) { list(l, ledger.Request{Object: secrets}) }

// inRounds has rounds of 100 ms, and then a window with no list.
func inRounds(act func(l *jt.Ledger, round int)) func(*jt.Ledger) {
	return beforeWindow(act, func(*jt.Ledger) {})
}

func beforeWindow(act func(l *jt.Ledger, round int), inWindow func(*jt.Ledger)) func(*jt.Ledger) {
	return jt.OnControl(func(l *jt.Ledger, control ledger.Ref) {
		l.Settle()
		l.Repeat(ledger.UnrelatedRounds, 100*time.Millisecond, func(round int) {
			l.Step(ledger.Unrelated, control)
			act(l, round)
			l.Settle()
		})
		l.InWindow(func() { inWindow(l) })
	})
}

func TestLists(t *testing.T) {
	poll := func(l *jt.Ledger) { l.Repeat(50, 100*time.Millisecond, func(round int) { listAll(l, round) }) }
	jt.Run(t, "reads/lists", jt.Cases{
		"none": {Steps: inRounds(func(*jt.Ledger, int) {}), Passes: "(0 uncached lists of 0 B in the whole run)"},
		"one in each round": {
			Steps: inRounds(listAll), Fields: []string{"secrets"},
			Warns: "drew 6 uncached lists of secrets across the cluster from op, with 6,000 B",
		},
		"in two pages": {Warns: "6 uncached lists of secrets across the cluster from op, with 12,000 B", Steps: inRounds(func(l *jt.Ledger, round int) {
			listAll(l, round)
			list(l, ledger.Request{Object: secrets, Continues: true})
		})},
		"many in one round": {Passes: "(50 uncached lists", Steps: inRounds(func(l *jt.Ledger, round int) {
			if round == 0 {
				poll(l)
			}
		})},
		"an informer's": {Passes: "(0 uncached lists", Steps: inRounds(func(l *jt.Ledger, round int) {
			listAll(l, round)
			list(l, ledger.Request{Object: secrets, Continues: true})
			l.Read(ledger.Request{Verb: "watch", Object: secrets, From: 7})
		})},
		"beside a watch that is renewed": {Warns: "drew 6 uncached lists", Steps: inRounds(func(l *jt.Ledger, round int) {
			listAll(l, round)
			l.Read(ledger.Request{Verb: "watch", Object: secrets, From: 5})
		})},
		"of one name": {Steps: inRounds(func(l *jt.Ledger, _ int) { list(l, ledger.Request{Object: jt.ConfigMap("settings")}) })},
		"on a timer":  {Steps: beforeWindow(listAll, poll)},
		"no round":    {Steps: func(l *jt.Ledger) { l.Control("a") }, Skips: "not exercised"},
	})
}
