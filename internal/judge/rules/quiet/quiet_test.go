package quiet_test

import (
	"net/http"
	"testing"
	"time"

	jt "github.com/handsoff-e2e/handsoff/internal/judge/judgetest"
	"github.com/handsoff-e2e/handsoff/internal/ledger"
	"github.com/handsoff-e2e/handsoff/internal/ledger/policy"
)

const (
	idle   = "quiet/idle"
	inLoop = "op writes in a loop"
	field  = "/status/field"
)

// idlePatches has the operator send patches that change nothing.
func idlePatches(l *jt.Ledger, ref ledger.Ref, times int, pause time.Duration) {
	l.Repeat(times, pause, func(int) { l.Patch(ref) })
}

func TestALoopIsNamedByWhatItChanges(t *testing.T) {
	loop := func(change func(round int) jt.Change) func(*jt.Ledger) {
		return jt.OnControl(func(l *jt.Ledger, control ledger.Ref) {
			l.Repeat(18, time.Second, func(round int) { l.Patch(control, change(round)) })
		})
	}
	reorders := func(round int) jt.Change {
		return jt.Changes(ledger.Change{Op: ledger.Replace, Path: field, Nature: ledger.Order, Value: uint32(round)})
	}
	jt.Run(t, idle, jt.Cases{
		"nothing": {
			Fails: inLoop + " that changes nothing: 18 in 17.",
			Steps: jt.OnControl(func(l *jt.Ledger, control ledger.Ref) { idlePatches(l, control, 18, time.Second) }),
		},
		"a timestamp": {
			Fails: inLoop + " that changes only timestamps: 18 in 17.",
			Steps: loop(func(round int) jt.Change { return jt.Stamps(field, round) }),
		},
		"an order": {Fails: inLoop + " that changes only an order: 18 in 17.", Steps: loop(reorders)},
		"two values": {
			Fails: inLoop + " that sets two values in turn: 18 in 17.",
			Steps: loop(func(round int) jt.Change { return jt.Sets(field, round%2) }),
		},
		"a counter": {
			Fails: inLoop + " that keeps changing it: 80 in 16.",
			Steps: jt.OnControl(func(l *jt.Ledger, control ledger.Ref) {
				l.Repeat(80, time.Second/5, func(round int) { l.Patch(control, jt.Sets(field, round)) })
			}),
		},
	})
}

func TestWhatComesToRestIsNoLoop(t *testing.T) {
	jt.Run(t, idle, jt.Cases{
		"retries that back off": {Steps: jt.OnControl(func(l *jt.Ledger, control ledger.Ref) {
			for round := range 13 {
				l.Pause(5 * time.Millisecond << round)
				l.Refuse(jt.Patch(control), ledger.Response{Status: http.StatusConflict})
			}
		})},
		"work in stages over two windows": {Steps: jt.OnControl(func(l *jt.Ledger, control ledger.Ref) {
			l.Repeat(10, time.Second, func(round int) { l.Patch(control, jt.Sets(field, round)) })
		})},
		"idle writes that end within the window": {Steps: jt.OnControl(func(l *jt.Ledger, control ledger.Ref) {
			idlePatches(l, control, 8, jt.Window/10)
		})},
		"a backlog that takes two windows, and then ends": {Steps: jt.OnControl(func(l *jt.Ledger, control ledger.Ref) {
			for round := range 3 {
				l.Step(ledger.Edit, control, jt.Sets(field, round))
			}
			idlePatches(l, control, 25, 2*jt.Window/25)
			l.Pause(2 * jt.Window)
			l.Finish()
		})},
		"the last passes of staged work, held up behind others": {Steps: jt.OnControl(func(l *jt.Ledger, control ledger.Ref) {
			l.Repeat(3, time.Second, func(round int) {
				l.Patch(control)
				l.Pause(time.Second / 5)
				l.Patch(control, jt.Sets(field, round))
			})
			l.Pause(jt.Window)
			idlePatches(l, control, 4, time.Second/5)
		})},
		"a few passes that were long in the queue": {Steps: jt.OnControl(func(l *jt.Ledger, control ledger.Ref) {
			l.Pause(2 * jt.Window)
			idlePatches(l, control, 8, time.Second/5)
		})},
		"a few changes that were long in the queue": {Steps: jt.OnControl(func(l *jt.Ledger, control ledger.Ref) {
			l.Pause(4 * jt.Window)
			l.Repeat(13, time.Second/5, func(round int) { l.Patch(control, jt.Sets(field, round)) })
		})},
		"an idle write for each edit": {Steps: jt.OnControl(func(l *jt.Ledger, control ledger.Ref) {
			l.Repeat(30, time.Second, func(round int) {
				l.Step(ledger.Edit, control, jt.Sets(field, round))
				l.Patch(control)
				l.Settle()
			})
		})},
		"a timer that is longer than the window": {Warns: "or 60,000 times a week", Steps: jt.OnControl(func(l *jt.Ledger, control ledger.Ref) {
			idlePatches(l, control, 5, 2*jt.Window)
		})},
	})
}

func TestALoopThatTheHarnessEndsIsStillOne(t *testing.T) {
	endedBy := func(end func(*jt.Ledger, ledger.Ref)) func(*jt.Ledger) {
		return jt.OnControl(func(l *jt.Ledger, control ledger.Ref) {
			idlePatches(l, control, 20, time.Second)
			end(l, control)
			l.Pause(time.Minute)
		})
	}
	jt.Run(t, idle, jt.Cases{
		"by a deletion": {Fails: inLoop, Steps: endedBy(func(l *jt.Ledger, control ledger.Ref) { l.Step(ledger.Delete, control) })},
		"by a stop":     {Fails: inLoop, Steps: endedBy(func(l *jt.Ledger, _ ledger.Ref) { l.Process(jt.Operator, ledger.Stopped) })},
	})
}

// inSharedCluster gives the steps an object of the operator's own, and a way to send it the latest version of any object.
func inSharedCluster(steps func(l *jt.Ledger, own ledger.Ref, deliver func(ledger.Ref))) func(*jt.Ledger) {
	return func(l *jt.Ledger) {
		l.Cluster(ledger.Cluster{Shared: true})
		watch := l.Add(ledger.Entry{Request: &ledger.Request{Operator: jt.Operator, Verb: "watch", Object: jt.ConfigMap("")}})
		steps(l, l.Create(jt.ConfigMap("index")), func(ref ledger.Ref) {
			item := ledger.Item{Namespace: ref.Namespace, Name: ref.Name, ResourceVersion: l.History.Object(ref).Latest().ResourceVersion}
			l.Add(ledger.Entry{Delivery: &ledger.Delivery{Request: watch, Objects: []ledger.Item{item}}})
		})
	}
}

func TestAnExemptionCoversOnlyWhatItIsFor(t *testing.T) {
	const leaderAnnotation = "control-plane.alpha.kubernetes.io/leader"
	retry := func(l *jt.Ledger, ref ledger.Ref, response ledger.Response) {
		l.Repeat(65, time.Second, func(int) { l.Refuse(jt.Patch(ref), response) })
	}
	jt.Run(t, idle, jt.Cases{
		"retries of what the large input makes invalid": {Steps: func(l *jt.Ledger) {
			retry(l, l.LargeControl(), ledger.Response{Status: http.StatusUnprocessableEntity})
		}},
		"a loop on the large control": {Fails: inLoop, Steps: func(l *jt.Ledger) { l.Loop(jt.Patch(l.LargeControl()), "/status/at") }},
		"a loop that names the large control": {Fails: inLoop, Steps: func(l *jt.Ledger) {
			l.LargeControl()
			l.Loop(ledger.Request{Verb: "patch", Object: l.Create(jt.ConfigMap("index")), Bytes: 900, Mentions: []string{"large"}}, "/data/at")
		}},
		"a loop on an object that a neighbour has filled": {Fails: inLoop, Steps: jt.OnControl(func(l *jt.Ledger, control ledger.Ref) {
			tooLarge := ledger.Response{Status: http.StatusUnprocessableEntity, TooLarge: true}
			l.Refuse(ledger.Request{Operator: jt.Neighbour, Verb: "patch", Object: control}, tooLarge)
			l.Loop(jt.Patch(control), "/status/at")
		})},
		"a loop of refusals that the profile declares": {Fails: inLoop, Steps: jt.OnControl(func(l *jt.Ledger, control ledger.Ref) {
			l.History.Policy.Refusals = []policy.Allow{{Resource: "configmaps"}}
			retry(l, control, ledger.Response{Status: http.StatusForbidden, Ungranted: true})
		})},

		"renewing a Lease": {Steps: func(l *jt.Ledger) { l.Loop(jt.Patch(l.Create(jt.Lease("lock"))), "/spec/renewTime") }},
		"a loop on a Lease's annotation": {Fails: inLoop, Steps: func(l *jt.Ledger) {
			l.Loop(jt.Patch(l.Create(jt.Lease("lock"))), "/metadata/annotations/at")
		}},
		"a loop on the data of a ConfigMap that is a lock too": {Fails: inLoop, Steps: func(l *jt.Ledger) {
			l.Loop(ledger.Request{Verb: "update", Object: l.Create(jt.ConfigMap("lock")), Annotations: []string{leaderAnnotation}}, "/data/at")
		}},

		"a write for each change in a shared cluster": {Steps: inSharedCluster(func(l *jt.Ledger, own ledger.Ref, deliver func(ledger.Ref)) {
			l.Repeat(40, time.Second, func(round int) {
				l.Store(jt.ConfigMap("theirs"), jt.Sets("/data/key", round))
				deliver(jt.ConfigMap("theirs"))
				l.Patch(own, jt.Stamps(field, round))
			})
		})},
		"a loop in a shared cluster": {Fails: inLoop, Steps: inSharedCluster(func(l *jt.Ledger, own ledger.Ref, deliver func(ledger.Ref)) {
			l.Repeat(18, time.Second, func(round int) {
				l.Patch(own, jt.Stamps(field, round))
				deliver(own)
			})
		})},
	})
}

func TestALoopThatNeedsNoSlowReplyIsReportedOnce(t *testing.T) {
	jt.Run(t, "quiet/slow-rounds", jt.Cases{"on the slowed control too": {Check: idle, Fails: inLoop, Steps: func(l *jt.Ledger) {
		slowed, beside := l.Control("slowed"), l.Control("beside")
		l.Settle()
		l.Step(ledger.SlowEdit, slowed, jt.Sets(field, 1))
		l.Repeat(18, 1100*time.Millisecond, func(round int) {
			l.Patch(slowed, jt.Stamps(field, round))
			l.Patch(beside, jt.Stamps(field, round))
		})
	}}})
}
