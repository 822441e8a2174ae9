package quiet_test

import (
	"net/http"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/handsoff-e2e/handsoff/internal/base/pointer"
	"github.com/handsoff-e2e/handsoff/internal/judge"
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

func TestABackOffBehindALongQueueIsNoLoopAndNoTimer(t *testing.T) {
	jt.Run(t, idle, jt.Cases{
		"refused writes":             {Steps: backsOff(14, refused)},
		"writes that change nothing": {Steps: backsOff(14, inVain), Warns: "with no input, in what looks like a retry"},
	})
}

func TestALoopIsWatchedUntilItIsBeyondDoubt(t *testing.T) {
	timer := func(times int) func(*jt.Ledger) {
		return jt.OnControl(func(l *jt.Ledger, control ledger.Ref) { idlePatches(l, control, times, 2*time.Second) })
	}
	stages := func(times int) func(*jt.Ledger) {
		return jt.OnControl(func(l *jt.Ledger, control ledger.Ref) {
			l.Repeat(times, 2*time.Second, func(round int) { l.Patch(control, jt.Sets(field, round)) })
		})
	}
	for name, c := range map[string]struct {
		steps  func(*jt.Ledger)
		mayEnd bool
	}{
		"the steady start of a back-off": {backsOff(10, inVain), true},
		"a timer, as long as that":       {timer(10), true},
		"a timer, for longer":            {timer(13), false},
		"twelve stages":                  {stages(12), true},
		"stages for a whole timeout":     {stages(32), false},
		"a pass for each of 20 earlier events": {mayEnd: true, steps: jt.OnControl(func(l *jt.Ledger, control ledger.Ref) {
			for edit := range 20 {
				l.Step(ledger.Edit, control, jt.Sets("/data/key", edit))
			}
			idlePatches(l, control, 20, time.Second)
		})},
		"30 writes that each take the API server a second": {mayEnd: true, steps: jt.OnControl(func(l *jt.Ledger, control ledger.Ref) {
			for range 30 {
				request := l.Send(jt.Patch(control))
				l.Pause(time.Second)
				l.Answer(request, http.StatusOK, control)
			}
		})},
	} {
		t.Run(name, func(t *testing.T) {
			l := jt.New(idle)
			c.steps(l)
			known, g := judge.RepetitionIn(l.History), NewWithT(t)
			g.Expect(known.Kinds).NotTo(BeEmpty(), "it looks like a loop so far")
			g.Expect(known.MayEnd > l.History.Last.At).To(Equal(c.mayEnd))
		})
	}
}

func TestASecondShowing(t *testing.T) {
	afterTheFirst := func(steps func(l *jt.Ledger, control ledger.Ref)) func(*jt.Ledger) {
		return func(l *jt.Ledger) {
			l.Idle()
			l.Restart(nil)
			l.Phase(ledger.PhaseConfirm)
			steps(l, l.Control("control"))
		}
	}
	jt.Run(t, idle, jt.Cases{
		"a long pause while checks act again": {Steps: afterTheFirst(func(l *jt.Ledger, control ledger.Ref) {
			idlePatches(l, control, 3, 2*jt.Window)
		})},
		"a timer in the second idle phase": {Warns: "repeated a write that changes nothing", Steps: afterTheFirst(func(l *jt.Ledger, control ledger.Ref) {
			l.Idle()
			idlePatches(l, control, 3, 2*jt.Window)
		})},
	})
}

func TestALockOfAnUnknownShapeOnlyWarns(t *testing.T) {
	renews := func(verb string, path pointer.Pointer, bytes int, pause time.Duration) func(*jt.Ledger) {
		holds := func(v *ledger.Version) { v.Annotations = map[string]int{"state": bytes} }
		return func(l *jt.Ledger) {
			request := ledger.Request{Verb: verb, Object: l.Create(jt.ConfigMap("own"))}
			l.Repeat(int(3*jt.Window/pause), pause, func(round int) { l.Write(request, jt.Stamps(path, round), holds) })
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

func TestASecondShowingWaitsForALoopAnew(t *testing.T) {
	g, l := NewWithT(t), jt.New(idle)
	control := l.Control("control")
	idlePatches(l, control, 30, time.Second)
	g.Expect(judge.RepetitionIn(l.History)).To(And(HaveField("Kinds", HaveLen(1)), HaveField("MayBegin", BeZero()), HaveField("MayEnd", BeZero())))

	l.Phase(ledger.PhaseConfirm)
	idlePatches(l, l.Control("fresh"), 4, time.Second)
	g.Expect(judge.RepetitionIn(l.History)).To(And(HaveField("Kinds", BeEmpty()), HaveField("MayBegin", BeNumerically(">", l.History.Last.At))))
}
