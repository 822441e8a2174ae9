package quiet_test

import (
	"net/http"
	"testing"
	"time"

	"github.com/handsoff-e2e/handsoff/internal/base/pointer"
	jt "github.com/handsoff-e2e/handsoff/internal/judge/judgetest"
	"github.com/handsoff-e2e/handsoff/internal/ledger"
)

// backsOff has the operator write on each of its retries, which all wait two seconds in its queue.
func backsOff(retries int, write func(*jt.Ledger, ledger.Ref)) func(*jt.Ledger) {
	return jt.OnControl(func(l *jt.Ledger, control ledger.Ref) {
		for retry := range retries {
			l.Pause(2*time.Second + 5*time.Millisecond<<retry)
			write(l, control)
		}
	})
}

func inVain(l *jt.Ledger, control ledger.Ref) { l.Patch(control) }

func refused(l *jt.Ledger, control ledger.Ref) {
	l.Refuse(jt.Patch(control), ledger.Response{Status: http.StatusConflict})
}

func TestABackOffBehindALongQueueIsNoLoop(t *testing.T) {
	jt.Run(t, idle, jt.Cases{
		"refused writes":             {Steps: backsOff(14, refused)},
		"writes that change nothing": {Steps: backsOff(14, inVain), Warns: "repeats a write that changes nothing"},
	})
}

func TestALockOfAnUnknownShapeOnlyWarns(t *testing.T) {
	renews := func(verb string, path pointer.Pointer, bytes int, pause time.Duration) func(*jt.Ledger) {
		holds := func(v *ledger.Version) { v.Annotations = map[string]int{"state": bytes} }
		return func(l *jt.Ledger) {
			request := ledger.Request{Verb: verb, Object: l.Create(jt.ConfigMap("own"))}
			l.Repeat(int(4*jt.Window/pause), pause, func(round int) { l.Write(request, jt.Stamps(path, round), holds) })
		}
	}
	const taken = "op keeps renewing a time in ConfigMap ns/own, which is taken for a leader lock"
	jt.Run(t, idle, jt.Cases{
		"a field that is named like one": {Steps: renews("patch", "/data/leader", 0, 2*time.Second), Warns: taken},
		"a record in an annotation":      {Steps: renews("update", "/metadata/annotations/state", 120, 2*time.Second), Warns: taken},
		"a bare time in an annotation":   {Steps: renews("update", "/metadata/annotations/state", 30, 2*time.Second), Fails: inLoop},
		"faster than any leader":         {Steps: renews("patch", "/data/leader", 0, time.Second/5), Fails: inLoop},
		"on a control": {Fails: inLoop, Steps: jt.OnControl(func(l *jt.Ledger, control ledger.Ref) {
			l.Loop(jt.Patch(control), "/status/leaderSince")
		})},
	})
}
