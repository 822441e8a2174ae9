package restart_test

import (
	"net/http"
	"testing"
	"time"

	"github.com/handsoff-e2e/handsoff/internal/base/pointer"
	jt "github.com/handsoff-e2e/handsoff/internal/judge/judgetest"
	"github.com/handsoff-e2e/handsoff/internal/ledger"
	"github.com/handsoff-e2e/handsoff/internal/ledger/policy"
)

const field = "/status/field"

var child = jt.ConfigMap("child")

// afterRestart gives a control a child, lets them rest, restarts the operator, and goes on with the steps.
func afterRestart(steps func(l *jt.Ledger, control ledger.Ref)) func(*jt.Ledger) {
	return jt.OnControl(func(l *jt.Ledger, control ledger.Ref) {
		l.Create(child, jt.OwnedBy(control.Name))
		l.Idle()
		l.Restart(nil)
		steps(l, control)
	})
}

func TestWritesAfterARestart(t *testing.T) {
	const restarted = "after a restart with no change, op "
	jt.Run(t, "restart/unchanged", jt.Cases{
		"a change to the control": {
			Fails: restarted + "changed ConfigMap ns/control", Fields: []string{field},
			Steps: afterRestart(func(l *jt.Ledger, control ledger.Ref) { l.Patch(control, jt.Stamps(field, 1)) }),
		},
		"a change to a child": {Fails: restarted + "changed ConfigMap ns/child", Steps: afterRestart(func(l *jt.Ledger, _ ledger.Ref) {
			l.Patch(child, jt.Sets("/data/password", 1))
		})},
		"a second child": {Fails: restarted + "created ConfigMap ns/second", Steps: afterRestart(func(l *jt.Ledger, _ ledger.Ref) {
			l.Create(jt.ConfigMap("second"), jt.OwnedBy("control"))
		})},
		"a deleted child": {Fails: restarted + "deleted ConfigMap ns/child", Steps: afterRestart(func(l *jt.Ledger, _ ledger.Ref) {
			l.Delete(child, jt.Gone)
		})},

		"an idle write": {
			Passes: "the restart changed no control, companion or child",
			Steps:  afterRestart(func(l *jt.Ledger, control ledger.Ref) { l.Patch(control) }),
		},
		"an Event": {Steps: afterRestart(func(l *jt.Ledger, control ledger.Ref) { l.Write(l.Event(control, "Resumed")) })},
		"a create that finds the child there": {Steps: afterRestart(func(l *jt.Ledger, _ ledger.Ref) {
			l.Refuse(ledger.Request{Verb: "create", Object: child}, ledger.Response{Status: http.StatusConflict})
		})},
		"a heartbeat": {Steps: afterRestart(func(l *jt.Ledger, control ledger.Ref) {
			l.History.Policy.Watches[0].Heartbeats = []policy.Heartbeat{{Path: field, Every: policy.Duration(time.Minute)}}
			l.Patch(control, jt.Stamps(field, 1))
		})},
		"an object that leads back to no copy": {Steps: afterRestart(func(l *jt.Ledger, _ ledger.Ref) { l.Create(jt.ConfigMap("certificate")) })},
	})
}

func TestAChangeThatHasAnotherCause(t *testing.T) {
	// Each case ends in a change to the control after the restart.
	around := func(before, inWindow func(l *jt.Ledger, control ledger.Ref)) func(*jt.Ledger) {
		return jt.OnControl(func(l *jt.Ledger, control ledger.Ref) {
			l.Patch(control, jt.Adds(field))
			l.OwnControl("at-rest")
			before(l, control)
			l.InWindow(func() { inWindow(l, control) })
			l.Restart(nil)
			l.Patch(control, jt.Removes(field))
		})
	}
	nothing := func(*jt.Ledger, ledger.Ref) {}
	edit := func(l *jt.Ledger, control ledger.Ref) { l.Step(ledger.Edit, control, jt.Sets("/data/key", 1)) }
	unmatch := func(l *jt.Ledger, control ledger.Ref) { l.Step(ledger.Unmatch, control, jt.Excluded) }
	writes := func(path pointer.Pointer) func(*jt.Ledger, ledger.Ref) {
		return func(l *jt.Ledger, _ ledger.Ref) { l.Patch(jt.ConfigMap("at-rest"), jt.Sets(path, 1)) }
	}
	// The first control gets its status some seconds late, while the pauses are still being learnt.
	lateStage := func(l *jt.Ledger, control ledger.Ref) {
		l.InWindow(func() { writes(field)(l, control) })
		l.Phase(ledger.PhaseAct)
	}
	loop := func(l *jt.Ledger, control ledger.Ref) { l.Loop(jt.Patch(control), field) }
	jt.Run(t, "restart/unchanged", jt.Cases{
		"an edit before the window":          {Steps: around(edit, nothing), Fails: "op changed ConfigMap ns/control"},
		"an edit within it":                  {Steps: around(nothing, edit)},
		"tidying up after a former match":    {Steps: around(unmatch, nothing)},
		"a field that also changes at rest":  {Steps: around(nothing, writes(field))},
		"another field that changes at rest": {Steps: around(nothing, writes("/status/other")), Fails: "op changed ConfigMap ns/control"},
		"a field of a loop":                  {Steps: around(loop, nothing), Check: "quiet/idle", Fails: "op writes in a loop"},

		"a control that is newer than the window": {Steps: afterRestart(func(l *jt.Ledger, _ ledger.Ref) {
			l.Patch(l.Control("new"), jt.Adds(field))
		})},
		"a pod that got ready while it was down": {Steps: jt.OnControl(func(l *jt.Ledger, control ledger.Ref) {
			l.Control("at-rest")
			l.Create(child, jt.OwnedBy(control.Name))
			l.Idle()
			l.Restart(func() { l.Store(child, jt.Sets("/status/ready", 1), jt.By("kubelet")) })
			l.Patch(control, jt.Adds(field))
		})},
		"a change that the harness's watch shows only after the answer to it": {Steps: afterRestart(func(l *jt.Ledger, control ledger.Ref) {
			earlier := l.Store(jt.ConfigMap("unrelated"))
			l.Patch(control, jt.Adds(field))
			l.Store(child, jt.Sets("/status/ready", 1), func(v *ledger.Version) { v.ResourceVersion = earlier })
		})},
		"another writer's answer to its change": {Fails: "op changed ConfigMap ns/child", Steps: afterRestart(func(l *jt.Ledger, _ ledger.Ref) {
			l.Patch(child, jt.Sets("/spec/template", 1))
			l.Store(child, jt.Sets("/status/ready", 0), jt.By("kube-controller-manager"))
		})},
		"a timer, after the new process's window": {Steps: afterRestart(func(l *jt.Ledger, _ ledger.Ref) {
			l.Idle()
			l.Delete(child, jt.Gone)
		})},
		"a slow first pass": {Fails: "op deleted ConfigMap ns/child", Steps: afterRestart(func(l *jt.Ledger, _ ledger.Ref) {
			l.Pause(time.Minute)
			l.InWindow(func() { l.Delete(child, jt.Gone) })
		})},
		"a field that a late stage had set": {Steps: around(lateStage, nothing), Fails: "op changed ConfigMap ns/control"},
		"the status of a control that is still waiting": {Steps: afterRestart(func(l *jt.Ledger, control ledger.Ref) {
			l.History.Policy.Watches[0].Unreachable = "it needs a cloud"
			l.Patch(control, jt.Adds(field))
		})},
		"the child of one": {Fails: "op changed ConfigMap ns/child", Steps: afterRestart(func(l *jt.Ledger, _ ledger.Ref) {
			l.History.Policy.Watches[0].Unreachable = "it needs a cloud"
			l.Patch(child, jt.Sets("/data/password", 1))
		})},
		"no control at rest": {Skips: "not exercised: no control was at rest", Steps: jt.OnControl(func(l *jt.Ledger, control ledger.Ref) {
			l.Idle()
			edit(l, control)
			l.Restart(nil)
		})},
		"another writer's change": {Steps: afterRestart(func(l *jt.Ledger, control ledger.Ref) {
			l.NeighbourPatch(child, jt.Sets("/status/ready", 1))
			l.Patch(control, jt.Adds(field))
		})},
	})
}

func TestWorkThatARestartMakesUpFor(t *testing.T) {
	// An edit draws a patch of the child, which is refused. The restart then changes the child and the control.
	refused := func(status int, then func(*jt.Ledger)) func(*jt.Ledger) {
		return jt.OnControl(func(l *jt.Ledger, control ledger.Ref) {
			l.Create(child, jt.OwnedBy(control.Name))
			l.Step(ledger.Edit, control, jt.Sets("/data/key", 1))
			l.Refuse(jt.Patch(child), ledger.Response{Status: status})
			then(l)
			l.Restart(nil)
			l.Patch(child, jt.Sets("/data/key", 1))
			l.Patch(control, jt.Sets(field, 1))
		})
	}
	jt.Run(t, "restart/unchanged", jt.Cases{
		"it gave up after a conflict": {
			Steps: refused(http.StatusConflict, (*jt.Ledger).Idle), Check: "deep/refusals", Fields: []string{"/data/key"},
			Fails: "op lost a change: its patch of ConfigMap ns/child got a 409 and was not tried again, so that stayed stale until a restart 5 s later",
		},
		"it gave up after a server's error": {Steps: refused(http.StatusInternalServerError, (*jt.Ledger).Idle), Check: "deep/refusals", Fails: "got a 500"},
		"it had tried again": {Fails: "after a restart with no change", Also: []string{"restart/unchanged"}, Steps: refused(http.StatusConflict, func(l *jt.Ledger) {
			l.Patch(child, jt.Sets("/data/key", 2))
			l.Idle()
		})},
		"a conflict that only echoed a write which got through": {
			Fails: "after a restart with no change", Also: []string{"restart/unchanged"},
			Steps: refused(http.StatusConflict, func(l *jt.Ledger) {
				l.Patch(child, jt.Sets("/data/key", 2))
				l.Refuse(jt.Patch(child), ledger.Response{Status: http.StatusConflict})
				l.Idle()
			}),
		},
		"it was still trying": {Steps: refused(http.StatusConflict, func(l *jt.Ledger) {
			l.InWindow(func() { l.Refuse(jt.Patch(child), ledger.Response{Status: http.StatusConflict}) })
		})},
		"the profile skips the check": {Skips: "known", Steps: refused(http.StatusConflict, func(l *jt.Ledger) {
			l.Waive("restart/unchanged")
			l.Idle()
		})},
	})
}
