package failure_test

import (
	"net/http"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	jt "github.com/handsoff-e2e/handsoff/internal/judge/judgetest"
	"github.com/handsoff-e2e/handsoff/internal/judge/rules/failure"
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

func every(pause time.Duration) func(int) time.Duration {
	return func(int) time.Duration { return pause }
}

func doubling(try int) time.Duration { return 5 * time.Millisecond << try }

func behind(queue time.Duration) func(int) time.Duration {
	return func(try int) time.Duration { return max(queue, doubling(try)) }
}

func nothing(*jt.Ledger, ledger.Ref, int) {}

func TestQuota(t *testing.T) {
	newMessage := func(l *jt.Ledger, control ledger.Ref, try int) { l.Patch(control, jt.Sets("/status/message", try)) }
	jt.Run(t, "failure/quota", jt.Cases{
		"a back-off":                      {Passes: "it backed off while a quota refused its ConfigMap", Steps: retries(14, doubling, nothing)},
		"a back-off, with new messages":   {Steps: retries(14, doubling, newMessage)},
		"no back-off":                     {Fails: "does not back off", Steps: retries(60, every(100*time.Millisecond), nothing)},
		"no back-off, for a new message":  {Fails: "each changes its /status/message", Steps: retries(24, every(500*time.Millisecond), newMessage)},
		"a back-off behind a quick queue": {Steps: retries(14, behind(900*time.Millisecond), nothing)},
		"a back-off behind a slow queue":  {Steps: retries(14, behind(3*time.Second), nothing)},
		"a fixed interval":                {Warns: "every 2s", Steps: retries(30, every(2*time.Second), nothing)},
		"tries that other inputs explain": {Steps: retries(60, every(100*time.Millisecond), func(l *jt.Ledger, control ledger.Ref, _ int) { l.Step(ledger.Edit, control) })},
		"no try":                          {Warns: "not exercised", Steps: retries(0, doubling, nothing)},
	})
}

func TestOnlyAnEvenPaceIsWatchedFurther(t *testing.T) {
	for name, c := range map[string]struct {
		tries     int
		pause     func(int) time.Duration
		silence   time.Duration
		undecided bool
	}{
		"a few even tries":                 {tries: 5, pause: every(time.Second), undecided: true},
		"quick tries, too briefly to fail": {tries: 11, pause: every(900 * time.Millisecond), undecided: true},
		"enough even tries":                {tries: 20, pause: every(time.Second)},
		"a back-off":                       {tries: 9, pause: doubling},
		"a back-off that has left a queue": {tries: 10, pause: behind(time.Second)},
		"even tries that have stopped":     {tries: 5, pause: every(time.Second), silence: 2 * time.Second},
		"a timer longer than the window":   {tries: 5, pause: every(2 * jt.Window)},
	} {
		t.Run(name, func(t *testing.T) {
			l := jt.New("failure/quota")
			retries(c.tries, c.pause, nothing)(l)
			undecided := failure.Undecided(l.History, l.History.Last.At+c.silence) != ""
			NewWithT(t).Expect(undecided).To(Equal(c.undecided))
		})
	}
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
