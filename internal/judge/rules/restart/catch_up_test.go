package restart_test

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	jt "github.com/handsoff-e2e/handsoff/internal/judge/judgetest"
	"github.com/handsoff-e2e/handsoff/internal/ledger"
)

// reaction is what the operator writes for a control. Each round has a new value.
type reaction func(l *jt.Ledger, control ledger.Ref, round int)

func ignores(*jt.Ledger, ledger.Ref, int) {}

func annotates(l *jt.Ledger, control ledger.Ref, round int) {
	l.Patch(control, jt.Sets("/metadata/annotations/seen", round))
}

func setsStatus(l *jt.Ledger, control ledger.Ref, round int) {
	l.Write(ledger.Request{Verb: "patch", Object: control, Subresource: "status"}, jt.Sets(field, round))
}

func makesChild(l *jt.Ledger, control ledger.Ref, round int) {
	l.Create(jt.ConfigMap(fmt.Sprint(control.Name, "-child-", round)), jt.OwnedBy(control.Name))
}

func deletesChild(l *jt.Ledger, control ledger.Ref, round int) {
	l.Delete(jt.ConfigMap(fmt.Sprint(control.Name, "-child-", round-1)), jt.Gone)
}

func makesService(l *jt.Ledger, control ledger.Ref, _ int) {
	l.Create(ledger.Ref{Resource: "services", Namespace: "ns", Name: "peers"}, jt.OwnedBy(control.Name))
}

func timesOut(l *jt.Ledger, control ledger.Ref, _ int) {
	l.Write(ledger.Request{Verb: "patch", Object: control, Subresource: "status"}, jt.Adds("/status/failed"))
}

func rollsCompanion(l *jt.Ledger, control ledger.Ref, round int) {
	l.Patch(jt.ConfigMap(control.Name+"-companion"), jt.Sets("/metadata/annotations/rolled", round))
}

// operator is how it reacts to a creation and to two edits while it runs, and to the change that it did not see.
type operator struct{ creation, firstEdit, secondEdit, afterRestart reaction }

func (o operator) rehearse(l *jt.Ledger) ledger.Ref {
	control := l.Control("control")
	l.Companion(control)
	o.creation(l, control, 0)
	for round, react := range []reaction{o.firstEdit, o.secondEdit} {
		l.Settle()
		l.Step(ledger.Rehearsal, control, jt.Sets("/data/key", round))
		react(l, control, round+1)
	}
	l.Idle()
	return control
}

func (o operator) catchUp(l *jt.Ledger, control ledger.Ref) {
	o.afterRestart(l, control, 3)
	l.Pause(time.Minute)
	l.Step(ledger.Due, control)
}

func (o operator) editedWhileDown(l *jt.Ledger) {
	control := o.rehearse(l)
	l.Restart(func() { l.Step(ledger.DownEdit, control, jt.Sets("/data/key", 3)) })
	o.catchUp(l, control)
}

func (o operator) createdWhileDown(l *jt.Ledger) {
	o.rehearse(l)
	l.Restart(func() { l.Control("missed") })
	o.catchUp(l, jt.ConfigMap("missed"))
}

func TestCatchUp(t *testing.T) {
	const asUsual = "it reacted as usual to what changed while it was down"
	both := func(l *jt.Ledger, control ledger.Ref, round int) {
		setsStatus(l, control, round)
		makesChild(l, control, round)
	}
	stamps := func(l *jt.Ledger, control ledger.Ref, round int) { l.Patch(control, jt.Stamps(field, round)) }
	conflicts := func(l *jt.Ledger, control ledger.Ref, _ int) {
		l.Refuse(jt.Patch(control), ledger.Response{Status: http.StatusConflict})
	}
	jt.Run(t, "restart/catch-up", jt.Cases{
		"an edit that it acts on": {Steps: operator{both, both, both, both}.editedWhileDown, Passes: asUsual},
		"an edit that it misses": {
			Steps: operator{annotates, annotates, annotates, ignores}.editedWhileDown,
			Fails: "op missed that ConfigMap ns/control was edited while it was down: for an edit it writes to it, and here it had not after 60 s",
		},
		"half of the usual work":       {Steps: operator{both, both, both, makesChild}.editedWhileDown, Fails: "it writes to its status, and here"},
		"only a new timestamp":         {Steps: operator{annotates, annotates, annotates, stamps}.editedWhileDown, Fails: "op missed"},
		"the usual write, but refused": {Steps: operator{annotates, annotates, annotates, conflicts}.editedWhileDown},
		"work that only one edit drew": {Steps: operator{both, both, setsStatus, setsStatus}.editedWhileDown},

		"a scale-down after two scale-ups":      {Steps: operator{makesChild, makesChild, makesChild, deletesChild}.editedWhileDown, Passes: "an edit"},
		"work on another kind of child":         {Steps: operator{makesChild, makesChild, makesChild, makesService}.editedWhileDown},
		"that, without the usual status":        {Steps: operator{both, both, both, makesService}.editedWhileDown, Fails: "it writes to its status, and here"},
		"the status, and nothing for any child": {Steps: operator{both, both, both, setsStatus}.editedWhileDown, Fails: "it writes to its child ConfigMap, and here"},

		"a status that moved for other reasons": {Steps: operator{setsStatus, setsStatus, timesOut, ignores}.editedWhileDown, Skips: "not exercised"},

		"a creation that it acts on": {Steps: operator{makesChild, annotates, annotates, makesChild}.createdWhileDown, Passes: asUsual},
		"a creation that it misses": {
			Steps: operator{makesChild, annotates, annotates, ignores}.createdWhileDown,
			Fails: "ConfigMap ns/missed was created while it was down: for a new one it writes to its child ConfigMap",
		},

		"a missed edit, where it ignores creation and writes only to companions": {
			Steps: operator{ignores, rollsCompanion, rollsCompanion, ignores}.editedWhileDown, Warns: "it writes to its companion ConfigMap",
		},
		"the same, where it acts on creation": {
			Steps: operator{annotates, rollsCompanion, rollsCompanion, ignores}.editedWhileDown, Fails: "it writes to its companion ConfigMap",
		},
		"no change while it was down": {Skips: "not exercised: nothing was changed while op was down", Steps: func(l *jt.Ledger) {
			operator{both, both, both, both}.rehearse(l)
			l.Restart(nil)
		}},
		"no reaction to learn from": {
			Steps: operator{ignores, ignores, ignores, ignores}.editedWhileDown,
			Skips: "not exercised: op had no usual reaction to such a change while it ran",
		},
	})
}

func TestAChildThatControlsShare(t *testing.T) {
	// The control that is made while it is down gets only a status. An earlier one shows what a second control gets.
	beside := func(first, second reaction) func(*jt.Ledger) {
		return operator{func(l *jt.Ledger, control ledger.Ref, _ int) {
			first(l, control, 0)
			setsStatus(l, control, 0)
			other := l.Control("other")
			second(l, other, 0)
			setsStatus(l, other, 0)
		}, setsStatus, setsStatus, setsStatus}.createdWhileDown
	}
	hashed := func(l *jt.Ledger, control ledger.Ref, _ int) {
		l.Create(jt.ConfigMap(fmt.Sprintf("%x", control.Name)), jt.OwnedBy(control.Name))
	}
	jt.Run(t, "restart/catch-up", jt.Cases{
		"one Service for all":             {Steps: beside(makesService, ignores), Passes: "a creation"},
		"one each, under a hashed name":   {Steps: beside(hashed, hashed), Fails: "it writes to its child ConfigMap"},
		"one that is named after its own": {Steps: beside(makesChild, ignores), Fails: "it writes to its child ConfigMap"},
	})
}
