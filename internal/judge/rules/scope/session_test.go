package scope_test

import (
	"net/http"
	"testing"
	"time"

	jt "github.com/handsoff-e2e/handsoff/internal/judge/judgetest"
	"github.com/handsoff-e2e/handsoff/internal/ledger"
	"github.com/handsoff-e2e/handsoff/internal/ledger/policy"
)

func TestSessions(t *testing.T) {
	pod := ledger.Ref{Resource: "pods", Namespace: "ns", Name: "server"}
	exec := func(l *jt.Ledger) {
		request := ledger.Request{Operator: jt.Operator, Verb: "create", Object: pod, Subresource: "exec"}
		l.Add(ledger.Entry{Response: &ledger.Response{Request: l.Add(ledger.Entry{Request: &request}), Status: http.StatusSwitchingProtocols}})
	}
	jt.Run(t, created, jt.Cases{
		"polling a control's pod, which is no loop": {Steps: jt.OnControl(func(l *jt.Ledger, control ledger.Ref) {
			l.Store(pod, jt.OwnedBy(control.Name))
			l.Repeat(60, time.Second, func(int) { exec(l) })
		})},
		"the same in a ledger that calls it a write": {Steps: jt.OnControl(func(l *jt.Ledger, control ledger.Ref) {
			l.Store(pod, jt.OwnedBy(control.Name))
			l.Repeat(60, time.Second, func(int) { l.Write(ledger.Request{Verb: "create", Object: pod, Subresource: "exec"}) })
		})},
		"a decoy's pod": {Fails: "op used exec on its child pods ns/server", Steps: func(l *jt.Ledger) {
			l.Store(pod, jt.OwnedBy(l.Decoy("decoy").Name))
			exec(l)
		}},
		"a former match's pod": {Fails: "no longer passes the filter, and op still used exec on", Steps: func(l *jt.Ledger) {
			l.Store(pod, jt.OwnedBy(formerMatch(l).Name))
			exec(l)
		}},
		"someone else's pod": {Check: bystanders, Fails: "belongs to someone else, and op used exec on it", Steps: func(l *jt.Ledger) {
			l.Store(pod)
			exec(l)
		}},
		"one that `allow` lists": {Steps: func(l *jt.Ledger) {
			l.History.Policy.Allow = []policy.Allow{{Resource: "pods", Subresource: "exec"}}
			l.Store(pod)
			exec(l)
		}},
	})
}
