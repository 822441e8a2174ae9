package quiet_test

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	"github.com/handsoff-e2e/handsoff/internal/base/pointer"
	jt "github.com/handsoff-e2e/handsoff/internal/judge/judgetest"
	"github.com/handsoff-e2e/handsoff/internal/ledger"
	"github.com/handsoff-e2e/handsoff/internal/ledger/policy"
)

func TestHeartbeats(t *testing.T) {
	const beat = "/status/lastSeen"
	// The profile declares a heartbeat every two seconds.
	beats := func(pause time.Duration, paths ...pointer.Pointer) func(*jt.Ledger) {
		return jt.OnControl(func(l *jt.Ledger, control ledger.Ref) {
			l.History.Policy.Watches[0].Heartbeats = []policy.Heartbeat{{Path: beat, Every: policy.Duration(2 * time.Second)}}
			l.Repeat(60, pause, func(round int) {
				var changes []jt.Change
				for _, path := range paths {
					changes = append(changes, jt.Stamps(path, round))
				}
				l.Patch(control, changes...)
			})
		})
	}
	jt.Run(t, idle, jt.Cases{
		"as declared":               {Steps: beats(2*time.Second, beat)},
		"twice as often":            {Steps: beats(time.Second, beat)},
		"four times as often":       {Steps: beats(time.Second/2, beat), Fails: inLoop + " that is faster than its declared heartbeat"},
		"idle writes at its pace":   {Steps: beats(2 * time.Second)},
		"idle writes at any pace":   {Steps: beats(time.Second / 2), Fails: inLoop + " that is faster than its declared heartbeat"},
		"with another field beside": {Steps: beats(2*time.Second, beat, field), Fails: inLoop, Fields: []string{beat, field}},
	})
}

func TestLoopsOverSeveralObjectsOrWriters(t *testing.T) {
	undoneBy := func(undo func(l *jt.Ledger, control ledger.Ref)) func(*jt.Ledger) {
		return jt.OnControl(func(l *jt.Ledger, control ledger.Ref) {
			l.Repeat(18, time.Second, func(int) {
				l.Patch(control, jt.Sets(field, 1))
				undo(l, control)
			})
		})
	}
	children := func(times int, pause time.Duration) func(*jt.Ledger) {
		return jt.OnControl(func(l *jt.Ledger, _ ledger.Ref) {
			l.Repeat(times, pause, func(round int) { l.Create(jt.ConfigMap(fmt.Sprint("child-", round)), jt.OwnedBy("control")) })
		})
	}
	jt.Run(t, idle, jt.Cases{
		"a fight with a neighbour": {
			Steps: undoneBy(func(l *jt.Ledger, control ledger.Ref) { l.NeighbourPatch(control, jt.Sets(field, 2)) }),
			Fails: "op is in a fight with other, which undoes its writes",
		},
		"a fight with a field manager": {
			Steps: undoneBy(func(l *jt.Ledger, control ledger.Ref) { l.Store(control, jt.Sets(field, 2), jt.By("argocd")) }),
			Fails: "op is in a fight with argocd",
		},
		"a write for each of another's changes": {Steps: jt.OnControl(func(l *jt.Ledger, control ledger.Ref) {
			l.Repeat(30, time.Second, func(round int) {
				l.NeighbourPatch(control, jt.Sets("/data/key", round))
				l.Patch(control, jt.Sets(field, round))
			})
		})},
		"a new child every second":  {Steps: children(65, time.Second), Fails: "op keeps creating configmaps, 65 in 64."},
		"thirty children in stages": {Steps: children(30, time.Second)},
		"as many children at once":  {Steps: children(65, 0)},
		"two controls that fight over a child, until one is deleted": {Fails: inLoop + " that sets two values in turn", Steps: func(l *jt.Ledger) {
			l.Control("first")
			second := l.Control("second")
			child := l.Create(jt.ConfigMap("peers"), jt.OwnedBy("first", "second"))
			l.Repeat(20, time.Second, func(round int) { l.Patch(child, jt.Sets("/data/leader", round%2)) })
			l.Settle()
			l.Step(ledger.Delete, second, jt.Gone)
			l.Idle()
			l.Idle()
		}},
		"steady retries": {Fails: inLoop + " of refused writes", Steps: jt.OnControl(func(l *jt.Ledger, control ledger.Ref) {
			l.Repeat(65, time.Second, func(int) { l.Refuse(jt.Patch(control), ledger.Response{Status: http.StatusConflict}) })
		})},
		"renewing client-go's leader annotation": {Steps: func(l *jt.Ledger) {
			const leader = "control-plane.alpha.kubernetes.io/leader"
			renewal := ledger.Request{Verb: "update", Object: l.Create(jt.ConfigMap("lock")), Annotations: []string{leader}}
			l.Loop(renewal, pointer.To("metadata", "annotations", leader))
		}},
		"rest": {Passes: "its writes stopped in 5.0 s with no input", Steps: jt.OnControl(func(l *jt.Ledger, control ledger.Ref) {
			l.Patch(control, jt.Adds(field))
			l.Idle()
		})},
	})
}

func TestSlowRounds(t *testing.T) {
	rounds := func(times int) func(*jt.Ledger) {
		return jt.OnControl(func(l *jt.Ledger, control ledger.Ref) {
			l.Settle()
			l.Step(ledger.SlowEdit, control, jt.Sets("/data/key", 1))
			l.Repeat(times, 1100*time.Millisecond, func(round int) { l.Patch(control, jt.Stamps(field, round)) })
			l.Pause(time.Minute)
		})
	}
	jt.Run(t, "quiet/slow-rounds", jt.Cases{
		"a timestamp in each round": {Steps: rounds(8), Fails: "once a round takes over a second, " + inLoop + " that changes only timestamps"},
		"one timestamp":             {Steps: rounds(1), Passes: "its writes stopped although replies took over a second"},
		"no write after the edit":   {Steps: rounds(0), Skips: "not exercised: op wrote nothing for the ConfigMap after its edit"},
	})
}
