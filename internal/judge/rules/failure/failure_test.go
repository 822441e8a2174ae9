package failure_test

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	jt "github.com/handsoff-e2e/handsoff/internal/judge/judgetest"
	"github.com/handsoff-e2e/handsoff/internal/ledger"
)

func retries(count int, pause func(try int) time.Duration, between func(*jt.Ledger, ledger.Ref, int)) func(*jt.Ledger) {
	return func(l *jt.Ledger) {
		control := l.ControlAs(ledger.StarvedControl, "control")
		create := ledger.Request{Verb: "create", Object: jt.ConfigMap("control-config"), Lineage: ledger.Lineage{Tokens: []string{"control"}}}
		for try := range count {
			l.Pause(pause(try))
			l.Refuse(create, ledger.Response{Status: http.StatusForbidden, Injected: true})
			between(l, control, try)
		}
	}
}

// every has the first try come at once.
func every(pause time.Duration) func(int) time.Duration {
	return func(try int) time.Duration { return time.Duration(min(try, 1)) * pause }
}

func doubling(try int) time.Duration { return 5 * time.Millisecond << try }

func behind(queue time.Duration) func(int) time.Duration {
	return func(try int) time.Duration { return max(queue, doubling(try)) }
}

func nothing(*jt.Ledger, ledger.Ref, int) {}

func TestQuota(t *testing.T) {
	newMessage := func(l *jt.Ledger, control ledger.Ref, try int) { l.Patch(control, jt.Sets("/status/message", try)) }
	jt.Run(t, "failure/quota", jt.Cases{
		"a back-off":                    {Passes: "it backed off while a quota refused its ConfigMap", Steps: retries(14, doubling, nothing)},
		"a back-off, with new messages": {Steps: retries(14, doubling, newMessage)},
		"a back-off for each of two children": {Steps: retries(14, doubling, func(l *jt.Ledger, _ ledger.Ref, try int) {
			for range min(try, 3) {
				l.Pause(100 * time.Millisecond)
				other := ledger.Request{Verb: "create", Object: jt.ConfigMap(fmt.Sprint("control-other-", try%4)), Lineage: ledger.Lineage{Tokens: []string{"control"}}}
				l.Refuse(other, ledger.Response{Status: http.StatusForbidden, Injected: true})
			}
		})},
		"no back-off":                     {Fails: "does not back off", Steps: retries(60, every(100*time.Millisecond), nothing)},
		"no back-off, for a new message":  {Fails: "each changes its status.message", Steps: retries(24, every(500*time.Millisecond), newMessage)},
		"a back-off behind a quick queue": {Steps: retries(14, behind(900*time.Millisecond), nothing)},
		"a back-off behind a slow queue":  {Steps: retries(14, behind(3*time.Second), nothing)},
		"a fixed interval":                {Warns: "every 2s", Steps: retries(30, every(2*time.Second), nothing)},
		"no try":                          {Skips: "not exercised", Steps: retries(0, doubling, nothing)},
	})
}

func TestCompanion(t *testing.T) {
	deleted := func(l *jt.Ledger, control ledger.Ref, isReleased bool) {
		l.Patch(control, jt.AddsFinalizer("op/cleanup"))
		l.Step(ledger.Delete, control, jt.Deleting)
		if isReleased {
			l.Patch(control, jt.Gone)
		}
		l.Step(ledger.Due, control)
	}
	jt.Run(t, "failure/companion", jt.Cases{
		"it goes":  {Steps: func(l *jt.Ledger) { deleted(l, l.Control("control"), true) }},
		"it stays": {Fails: "with its companions deleted first, ConfigMap ns/control cannot go", Steps: func(l *jt.Ledger) { deleted(l, l.Control("control"), false) }},
		"every control stays": {Also: []string{"residue/deleted", "residue/deleted"}, Steps: func(l *jt.Ledger) {
			deleted(l, l.Announce(ledger.Copy{Token: "plain", Check: "residue/deleted", Role: ledger.Control, Object: jt.ConfigMap("plain")}), false)
			deleted(l, l.Control("control"), false)
		}},
	})
}
