package quiet_test

import (
	"net/http"
	"testing"
	"time"

	jt "github.com/handsoff-e2e/handsoff/internal/judge/judgetest"
	"github.com/handsoff-e2e/handsoff/internal/ledger"
)

// limit is the default of limits.writesPerChange.
const limit = 20

// burst has the operator change an object several times at once.
func burst(l *jt.Ledger, ref ledger.Ref, times int) {
	for round := range times {
		l.Patch(ref, jt.Sets(field, round))
	}
}

func TestPerChange(t *testing.T) {
	writes := func(times int) func(*jt.Ledger) {
		return jt.OnControl(func(l *jt.Ledger, control ledger.Ref) { burst(l, control, times) })
	}
	conflicts := func(times int) func(*jt.Ledger) {
		return jt.OnControl(func(l *jt.Ledger, control ledger.Ref) {
			l.Repeat(times, 0, func(int) { l.Refuse(jt.Patch(control), ledger.Response{Status: http.StatusConflict}) })
		})
	}
	afterNeighbour := func(times int) func(*jt.Ledger) {
		return jt.OnControl(func(l *jt.Ledger, control ledger.Ref) {
			burst(l, control, limit)
			l.NeighbourPatch(control, jt.Sets("/data/key", 1))
			burst(l, control, times)
		})
	}
	jt.Run(t, "quiet/per-change", jt.Cases{
		"at the limit": {Steps: writes(limit), Passes: "at most 20 writes to one object for one change;"},
		"over it": {
			Steps: writes(limit + 1), Fields: []string{field},
			Fails: "op wrote 21 times for one change, over limits.writesPerChange of 20, to ConfigMap ns/control",
		},
		"over the profile's own limit": {Fails: "over limits.writesPerChange of 2", Steps: jt.OnControl(func(l *jt.Ledger, control ledger.Ref) {
			l.History.Policy.Limits.WritesPerChange = 2
			burst(l, control, 3)
		})},
		"refused writes at three times the limit": {Steps: conflicts(3 * limit)},
		"refused writes over that":                {Steps: conflicts(3*limit + 1), Fails: "op wrote 61 times"},

		"the limit for each of two objects": {Steps: jt.OnControl(func(l *jt.Ledger, control ledger.Ref) {
			burst(l, control, limit)
			burst(l, l.Create(jt.ConfigMap("child"), jt.OwnedBy("control")), limit-1)
		})},
		"edits that draw nothing": {Skips: "not exercised: no edit of a ConfigMap drew a write", Steps: jt.OnControl(func(l *jt.Ledger, control ledger.Ref) {
			burst(l, control, 1)
			l.Settle()
			l.AddStep(ledger.Step{Action: ledger.Edit, Object: control, Field: "/data/key"}, jt.Sets("/data/key", 1))
		})},
		"the limit in each of two rounds": {Steps: jt.OnControl(func(l *jt.Ledger, control ledger.Ref) {
			burst(l, control, limit)
			l.Settle()
			l.Step(ledger.Edit, control, jt.Sets("/data/key", 1))
			burst(l, control, limit)
		})},
		"a quiet round leaves nothing over for the next": {Fails: "op wrote 21 times", Steps: jt.OnControl(func(l *jt.Ledger, control ledger.Ref) {
			l.Settle()
			l.Step(ledger.Edit, control, jt.Sets("/data/key", 1))
			burst(l, control, limit+1)
		})},
		"one for each pod that its Deployment starts at once": {Steps: jt.OnControl(func(l *jt.Ledger, control ledger.Ref) {
			workload := l.Create(deployment, jt.OwnedBy("control"))
			for ready := range 2 * limit {
				l.Store(workload, jt.Sets("/status/readyReplicas", ready), byControllers)
				l.Patch(control, jt.Sets(field, ready))
			}
		})},
		"two for each retry of a child that is refused": {Steps: jt.OnControl(func(l *jt.Ledger, control ledger.Ref) {
			child := l.Create(jt.ConfigMap("child"), jt.OwnedBy("control"))
			for retry := range 11 {
				l.Pause(5 * time.Millisecond << retry)
				l.Patch(control, jt.Sets(field, 2*retry))
				l.Refuse(jt.Patch(child), ledger.Response{Status: http.StatusForbidden})
				l.Patch(control, jt.Sets(field, 2*retry+1))
			}
		})},
		"twice the limit for two changes": {Steps: jt.OnControl(func(l *jt.Ledger, control ledger.Ref) {
			l.Step(ledger.Edit, control, jt.Sets("/data/key", 1))
			burst(l, control, 2*limit)
		})},
		"one more reconcile, after another writer's change": {Steps: afterNeighbour(3)},
		"more than that": {Steps: afterNeighbour(4), Fails: "op wrote 24 times"},
		"the start of a loop, which an edit cuts short": {Check: idle, Fails: inLoop, Steps: jt.OnControl(func(l *jt.Ledger, control ledger.Ref) {
			idlePatches(l, control, 2*limit, 0)
			l.Settle()
			l.Step(ledger.Edit, control, jt.Sets("/data/key", 1))
			idlePatches(l, control, 18, time.Second)
		})},
		"a loop, which is charged once": {
			Passes: "its loop aside", Also: []string{idle},
			Steps: jt.OnControl(func(l *jt.Ledger, control ledger.Ref) { idlePatches(l, control, 2*limit, time.Second) }),
		},
	})
}
