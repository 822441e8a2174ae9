package events_test

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	jt "github.com/handsoff-e2e/handsoff/internal/judge/judgetest"
	"github.com/handsoff-e2e/handsoff/internal/ledger"
)

// limit is the default of limits.eventsPerChange.
const limit = 20

func post(l *jt.Ledger, about ledger.Ref, times int, pause time.Duration) {
	l.Repeat(times, pause, func(int) { l.Write(l.Event(about, "Synced")) })
}

func posts(times int, pause time.Duration) func(*jt.Ledger) {
	return jt.OnControl(func(l *jt.Ledger, control ledger.Ref) { post(l, control, times, pause) })
}

func TestIdle(t *testing.T) {
	jt.Run(t, "events/idle", jt.Cases{
		"one a second": {Steps: posts(18, time.Second), Fails: "op keeps posting Events (Synced), 18 in 17.0 s with no input, about ConfigMap ns/control"},
		"a few that stop": {Passes: "its Events stopped in 5.0 s with no input", Steps: jt.OnControl(func(l *jt.Ledger, control ledger.Ref) {
			post(l, control, 3, 0)
			l.Idle()
		})},
		"so many that they are over the limit too": {Steps: posts(2*limit, time.Second), Fails: "op keeps posting Events"},
		"a timer that is longer than the window":   {Steps: posts(3, 2*jt.Window), Warns: "or 60,000 times a week"},
		"about no copy":                            {Fails: "op keeps posting Events", Steps: func(l *jt.Ledger) { post(l, jt.ConfigMap("own"), 18, time.Second) }},
		"one for each stage, behind a long queue": {Steps: jt.OnControl(func(l *jt.Ledger, control ledger.Ref) {
			l.Repeat(12, 2*time.Second, func(stage int) {
				l.Patch(control, jt.Sets("/status/stage", stage))
				post(l, control, 1, 0)
			})
		})},
		"one for each edit": {Steps: jt.OnControl(func(l *jt.Ledger, control ledger.Ref) {
			for round := range 30 {
				l.Step(ledger.Edit, control, jt.Sets("/data/key", round))
				post(l, control, 1, time.Second)
				l.Settle()
			}
		})},
		"held back by its own rate limit": {Steps: posts(12, time.Second)},
		"about a write that was refused as too large": {
			Check: "size/request", Fails: "refused as too large",
			Steps: jt.OnControl(func(l *jt.Ledger, control ledger.Ref) {
				l.Refuse(jt.Patch(control), ledger.Response{Status: http.StatusRequestEntityTooLarge, TooLarge: true})
				post(l, control, 2*limit, time.Second)
			}),
		},
	})
}

func TestPerChange(t *testing.T) {
	// A full measure of Events comes before the input, and another after it.
	twice := func(input func(l *jt.Ledger, control ledger.Ref)) func(*jt.Ledger) {
		return jt.OnControl(func(l *jt.Ledger, control ledger.Ref) {
			post(l, control, limit, 0)
			l.Settle()
			input(l, control)
			post(l, control, limit, 0)
		})
	}
	withChildren := func(children, events int) func(*jt.Ledger) {
		return jt.OnControl(func(l *jt.Ledger, control ledger.Ref) {
			for i := range children {
				l.Create(jt.ConfigMap(fmt.Sprint("child-", i)), jt.OwnedBy("control"))
			}
			post(l, control, events, 0)
		})
	}
	// Each pass posts two Events, and then a Warning.
	fails := func(pause func(retry int) time.Duration) func(*jt.Ledger) {
		return jt.OnControl(func(l *jt.Ledger, control ledger.Ref) {
			for retry := range 14 {
				l.Pause(pause(retry))
				post(l, control, 2, 0)
				failure := l.Event(control, "Failed")
				failure.Warning = true
				l.Write(failure)
			}
		})
	}
	jt.Run(t, "events/per-change", jt.Cases{
		"a few for each retry, behind a long queue": {Steps: fails(func(retry int) time.Duration { return time.Second + 5*time.Millisecond<<retry })},
		"a few for each retry, with no back-off":    {Steps: fails(func(int) time.Duration { return 0 }), Fails: "op posted"},
		"at the limit":                              {Steps: posts(limit, 0), Passes: "20 Events in the whole run"},
		"over it": {
			Steps: posts(limit+1, 0), Fails: "op posted 21 Events (Synced) for one change, over limits.eventsPerChange of 20, about ConfigMap ns/control",
		},
		"over the profile's own limit": {Fails: "over limits.eventsPerChange of 2", Steps: jt.OnControl(func(l *jt.Ledger, control ledger.Ref) {
			l.History.Policy.Watches[0].Limits.EventsPerChange = 2
			post(l, control, 3, 0)
		})},
		"one more for each new child": {Steps: withChildren(5, limit+5)},
		"two more for a new child":    {Steps: withChildren(1, limit+2), Fails: "op posted 22 Events"},

		"again after an edit":   {Steps: twice(func(l *jt.Ledger, control ledger.Ref) { l.Step(ledger.Edit, control, jt.Sets("/data/key", 1)) })},
		"again after a restart": {Steps: twice(func(l *jt.Ledger, _ ledger.Ref) { l.Restart(nil) })},
		"again after another writer's change": {Steps: twice(func(l *jt.Ledger, control ledger.Ref) {
			l.Pause(time.Second)
			l.NeighbourPatch(control, jt.Sets("/data/key", 1))
		})},
		"too many after another writer's change": {Fails: "op posted 21 Events", Steps: jt.OnControl(func(l *jt.Ledger, control ledger.Ref) {
			l.NeighbourPatch(control, jt.Sets("/data/key", 1))
			post(l, control, limit+1, 0)
		})},
		"an edit that draws nothing": {Skips: "not exercised: no edit of a ConfigMap drew a write", Steps: jt.OnControl(func(l *jt.Ledger, control ledger.Ref) {
			l.AddStep(ledger.Step{Action: ledger.Edit, Object: control, Field: "/data/key"}, jt.Sets("/data/key", 1))
		})},
		"a flood that a slow machine spreads over two windows": {Fails: "op posted 30 Events", Steps: jt.OnControl(func(l *jt.Ledger, control ledger.Ref) {
			post(l, control, 30, 2*jt.Window/30)
			l.Settle()
			l.Step(ledger.Delete, control)
			l.Idle()
		})},
		"again for another copy's step": {Steps: twice(func(l *jt.Ledger, _ ledger.Ref) { l.Control("second") })},
	})
}
