package quiet_test

import (
	"fmt"
	"testing"
	"time"

	jt "github.com/handsoff-e2e/handsoff/internal/judge/judgetest"
	"github.com/handsoff-e2e/handsoff/internal/ledger"
)

var (
	deployment    = ledger.Ref{Group: "apps", Resource: "deployments", Namespace: "ns", Name: "workload"}
	byControllers = jt.By("kube-controller-manager")
)

func pod(namespace string, number int) ledger.Ref {
	return ledger.Ref{Resource: "pods", Namespace: namespace, Name: fmt.Sprint("pod-", number)}
}

// newLife makes an object anew under a name that another had.
func newLife(number int) jt.Change {
	return func(v *ledger.Version) { v.UID, v.Deleted = fmt.Sprint(v.Object.Name, "#", number), false }
}

// becomesReady has the controllers answer, too late to count as a prompt reply.
func becomesReady(l *jt.Ledger, object ledger.Ref, round int) {
	l.Pause(time.Second)
	l.Store(object, jt.Sets("/status/observedGeneration", round), byControllers)
}

func TestALoopThroughAnotherController(t *testing.T) {
	// After each answer the operator notes that in the control's status, and acts again.
	rounds := func(times int, act func(l *jt.Ledger, round int)) func(*jt.Ledger) {
		return jt.OnControl(func(l *jt.Ledger, control ledger.Ref) {
			l.Create(deployment, jt.OwnedBy("control"))
			for round := range times {
				l.Store(pod("ns", round), jt.OwnedBy(l.History.Object(deployment).Latest().UID), byControllers)
				becomesReady(l, deployment, round)
				l.Patch(control, jt.Sets(field, round))
				act(l, round)
			}
		})
	}
	rolls := func(l *jt.Ledger, round int) { l.Patch(deployment, jt.Sets("/spec/template/hash", round)) }
	jt.Run(t, idle, jt.Cases{
		"a new pod template each time": {Steps: rounds(65, rolls), Fails: inLoop + " that keeps changing it"},
		"a new time in the pod template": {
			Steps: rounds(20, func(l *jt.Ledger, round int) { l.Patch(deployment, jt.Stamps("/spec/template/restartedAt", round)) }),
			Fails: inLoop + " that changes only timestamps", Fields: []string{"/spec/template/restartedAt"},
		},
		"deleting and remaking a child": {
			Fails: "op keeps deleting and remaking deployments.apps",
			Steps: rounds(20, func(l *jt.Ledger, round int) {
				l.Delete(deployment, jt.Gone)
				l.Create(deployment, jt.OwnedBy("control"), newLife(round))
			}),
		},
		"deleting each pod that the controller makes": {
			Fails: "op keeps deleting pods",
			Steps: func(l *jt.Ledger) {
				l.Control("control")
				l.Create(deployment, jt.OwnedBy("control"))
				for round := range 65 {
					l.Store(pod("ns", round), jt.OwnedBy(deployment.Name), byControllers)
					becomesReady(l, pod("ns", round), round)
					l.Delete(pod("ns", round), jt.Gone)
				}
			},
		},
		"rounds that each take two windows": {Warns: "repeats a write that changes only timestamps", Steps: rounds(3, func(l *jt.Ledger, round int) {
			l.Patch(deployment, jt.Stamps("/spec/template/restartedAt", round))
			l.Pause(2 * jt.Window)
		})},
		"a rollout in twenty steps, which ends": {Steps: func(l *jt.Ledger) {
			rounds(20, rolls)(l)
			l.Idle()
		}},
		"a status for each change of its workload": {Steps: rounds(20, func(*jt.Ledger, int) {})},
		"a change to its workload for each of an autoscaler's": {Steps: rounds(20, func(l *jt.Ledger, round int) {
			l.Pause(time.Second)
			l.Store(deployment, jt.Sets("/spec/replicas", round), jt.By("autoscaler"))
			rolls(l, round)
		})},
		"deleting old children one by one": {Steps: jt.OnControl(func(l *jt.Ledger, control ledger.Ref) {
			for round := range 20 {
				l.Step(ledger.Edit, control, jt.Sets("/data/key", round))
				becomesReady(l, l.Create(pod("ns", round), jt.OwnedBy("control")), round)
			}
			l.Step(ledger.Edit, control, jt.Sets("/data/key", 0))
			l.Repeat(20, time.Second, func(round int) { l.Delete(pod("ns", round), jt.Gone) })
		})},
		"remaking each pod that is evicted": {Steps: jt.OnControl(func(l *jt.Ledger, _ ledger.Ref) {
			for round := range 20 {
				becomesReady(l, l.Create(pod("ns", round), jt.OwnedBy("control")), round)
				l.Store(pod("ns", round), jt.Gone)
			}
		})},
		"a time in status, once its workload is ready": {Fails: inLoop + " that changes only timestamps", Steps: func(l *jt.Ledger) {
			rounds(3, func(*jt.Ledger, int) {})(l)
			l.Loop(jt.Patch(jt.ConfigMap("control")), field)
		}},
	})
}

func TestAnswersToPodsThatComeAndGo(t *testing.T) {
	// Five pods a second come or go, for four windows.
	churn := func(namespace string, lineage jt.Change, answer func(l *jt.Ledger, control ledger.Ref, round int)) func(*jt.Ledger) {
		return jt.OnControl(func(l *jt.Ledger, control ledger.Ref) {
			l.Add(ledger.Entry{Request: &ledger.Request{Operator: jt.Operator, Verb: "watch", Object: ledger.Ref{Resource: "pods"}}})
			l.Create(jt.ConfigMap("index"))
			l.Repeat(100, time.Second/5, func(round int) {
				if round%2 == 0 {
					l.Store(pod(namespace, round/2), lineage, byControllers)
				} else {
					l.Store(pod(namespace, round/2), jt.Gone)
				}
				answer(l, control, round)
			})
		})
	}
	theirs, its := jt.OwnedBy(), jt.OwnedBy("control")
	counts := func(l *jt.Ledger, control ledger.Ref, round int) {
		l.Patch(control, jt.Sets(field, round%2))
		l.Patch(control)
	}
	stamps := func(l *jt.Ledger, control ledger.Ref, round int) { l.Patch(control, jt.Stamps(field, round)) }
	indexes := func(l *jt.Ledger, _ ledger.Ref, round int) {
		l.Patch(jt.ConfigMap("index"), jt.Sets("/data/pods", round))
	}
	jt.Run(t, idle, jt.Cases{
		"another party's":                    {Steps: churn("ns", theirs, counts)},
		"those of its own workload":          {Steps: churn("ns", its, counts)},
		"in an object for all matches":       {Steps: churn("ns", its, indexes)},
		"with a timestamp for each":          {Steps: churn("ns", theirs, stamps)},
		"a loop while pods change elsewhere": {Steps: churn("elsewhere", theirs, stamps), Fails: inLoop},
	})
}
