package upgrade_test

import (
	"net/http"
	"testing"
	"time"

	"github.com/handsoff-e2e/handsoff/internal/base/pointer"
	jt "github.com/handsoff-e2e/handsoff/internal/judge/judgetest"
	"github.com/handsoff-e2e/handsoff/internal/ledger"
)

const (
	workloads = "upgrade/workloads"
	earlier   = "op-earlier"
	image     = "/spec/template/spec/containers/0/image"
	checksum  = "/spec/template/metadata/annotations/checksum"
	stamp     = "/metadata/annotations/stamp"
)

func named(group, resource, name string) ledger.Ref {
	return ledger.Ref{Group: group, Resource: resource, Namespace: "ns", Name: name}
}

var (
	deployment = named("apps", "deployments", "app")
	agent      = named("apps", "daemonsets", "agent")
)

// beforeUpgrade has the earlier release run for the steps, and then starts the operator.
func beforeUpgrade(l *jt.Ledger, steps func()) {
	l.History.Phases = nil
	l.Phase(ledger.PhaseEarlier)
	l.Add(ledger.Entry{Process: &ledger.Process{Operator: earlier, Event: ledger.Started, Earlier: true}})
	steps()
	l.Add(ledger.Entry{Process: &ledger.Process{Operator: earlier, Event: ledger.Stopped, Earlier: true}})
	l.Phase(ledger.PhaseStart)
	l.Process(jt.Operator, ledger.Started)
}

func earlierCreates(l *jt.Ledger, ref ledger.Ref, changes ...jt.Change) {
	var body ledger.Version
	for _, change := range changes {
		change(&body)
	}
	seq := l.Send(ledger.Request{Operator: earlier, Verb: "create", Object: ref, Lineage: body.Lineage})
	l.Store(ref, changes...)
	l.Answer(seq, http.StatusCreated, ref)
}

func earlierPatches(l *jt.Ledger, ref ledger.Ref, changes ...jt.Change) {
	l.Write(ledger.Request{Operator: earlier, Verb: "patch", Object: ref}, changes...)
}

// inheriting hands over the control "kept" with a child, and "edited", whose edit the operator answers after the steps.
func inheriting(child ledger.Ref, steps func(l *jt.Ledger)) func(*jt.Ledger) {
	return func(l *jt.Ledger) {
		var edited ledger.Ref
		beforeUpgrade(l, func() {
			kept := l.Control("kept")
			edited = l.Control("edited")
			earlierCreates(l, child, jt.OwnedBy("kept"))
			earlierCreates(l, named("apps", "deployments", "other"), jt.OwnedBy("edited"))
			earlierCreates(l, agent)
			earlierPatches(l, kept, jt.Adds(stamp))
			l.Step(ledger.HandOver, kept)
			l.Step(ledger.HandOver, edited)
		})
		steps(l)
		l.Settle()
		l.Step(ledger.Edit, edited, jt.Sets("/data/a", 1))
		l.Patch(named("apps", "deployments", "other"), jt.Sets(checksum, 1))
	}
}

func patching(child ledger.Ref, field pointer.Pointer) func(*jt.Ledger) {
	return inheriting(child, func(l *jt.Ledger) { l.Patch(child, jt.Sets(field, 1)) })
}

func then(first func(*jt.Ledger), next func(*jt.Ledger)) func(*jt.Ledger) {
	return func(l *jt.Ledger) {
		first(l)
		next(l)
	}
}

func restarted(steps func(*jt.Ledger)) func(*jt.Ledger) {
	return func(l *jt.Ledger) {
		l.Idle()
		l.Restart(nil)
		steps(l)
	}
}

func TestRolls(t *testing.T) {
	pod, successor := named("", "pods", "app-0"), named("apps", "deployments", "renamed")
	nothing := inheriting(deployment, func(*jt.Ledger) {})
	jt.Run(t, workloads, jt.Cases{
		"only the roll for an edit": {Steps: nothing, Passes: "it took over 3 workloads from op-earlier, and rolled none"},
		"a label on the child":      {Steps: patching(deployment, "/metadata/labels/version")},
		"the child's replicas":      {Steps: patching(deployment, "/spec/replicas")},
		"a CronJob's next pods":     {Steps: patching(named("batch", "cronjobs", "backup"), "/spec/jobTemplate"+image)},
		"a template of no pod":      {Steps: patching(named("demo", "letters", "a"), "/spec/template/metadata/labels/a")},
		"a pod's label":             {Steps: patching(pod, "/metadata/labels/version")},
		"an image": {
			Steps: patching(deployment, image), Fields: []string{image},
			Fails: "after the upgrade from op-earlier, op rolled deployments.apps ns/app by changing spec.template.spec.containers[0].image",
		},
		"the containers of a custom kind": {Steps: patching(named("demo", "fleets", "a"), image), Fails: "rolled fleets.demo"},
		"a pod's image":                   {Steps: patching(pod, "/spec/containers/0/image"), Fails: "rolled pods ns/app-0"},
		"a timestamp, beside a label": {Fails: "rolled", Fields: []string{checksum}, Steps: inheriting(deployment, func(l *jt.Ledger) {
			l.Patch(deployment, jt.Sets("/metadata/labels/version", 2), jt.Stamps(checksum, 1))
		})},
		"late, after the other control's edit": {Fails: "rolled deployments.apps ns/app", Steps: then(nothing, func(l *jt.Ledger) {
			l.Pause(time.Minute)
			l.Patch(deployment, jt.Sets(image, 1))
		})},
		"the edited control's, before its edit": {Fails: "ns/other", Steps: patchingOther()},
		"deleted and made again": {Fails: "op deleted deployments.apps ns/app", Steps: inheriting(deployment, func(l *jt.Ledger) {
			l.Delete(deployment, jt.Gone)
			l.Create(successor, jt.OwnedBy("kept"))
		})},
		"scaled down for a successor": {Fails: "and made another in its place", Steps: inheriting(deployment, func(l *jt.Ledger) {
			l.Create(successor, jt.OwnedBy("kept"))
			l.Patch(deployment, jt.Sets("/spec/replicas", 0))
		})},
		"a further workload": {Steps: inheriting(deployment, func(l *jt.Ledger) { l.Create(successor, jt.OwnedBy("kept")) })},
		"an eviction": {Fails: "op evicted pods ns/app-0", Steps: inheriting(pod, func(l *jt.Ledger) {
			l.Write(ledger.Request{Verb: "create", Subresource: "eviction", Object: pod})
		})},
		"a pod that has ended": {Steps: inheriting(pod, func(l *jt.Ledger) {
			l.Store(pod, func(v *ledger.Version) { v.Fields = map[string]string{"status.phase": "Succeeded"} })
			l.Delete(pod, jt.Gone)
		})},
		"a workload for all controls": {Warns: "it serves no one control", Steps: inheriting(deployment, func(l *jt.Ledger) {
			l.Patch(agent, jt.Sets(image, 1))
		})},
		"a workload that each new control rolls": {Steps: inheriting(deployment, func(l *jt.Ledger) {
			l.Patch(agent, jt.Sets(checksum, 1))
			l.Control("new")
			l.Patch(agent, jt.Sets(checksum, 2))
		})},
	})
}

func patchingOther() func(*jt.Ledger) {
	return inheriting(deployment, func(l *jt.Ledger) { l.Patch(named("apps", "deployments", "other"), jt.Sets(image, 1)) })
}

func TestARollAtAnyStartIsTheRestarts(t *testing.T) {
	again := func(l *jt.Ledger) {
		ordinary := l.OwnControl("ordinary")
		child := l.Create(named("apps", "deployments", "fresh"), jt.OwnedBy(ordinary.Name))
		restarted(func(l *jt.Ledger) {
			l.Patch(deployment, jt.Sets(checksum, 2))
			l.Patch(child, jt.Sets(checksum, 2))
		})(l)
	}
	bothRestarts := []string{"restart/unchanged", "restart/unchanged"}
	first, second := named("", "pods", "app-0"), named("", "pods", "app-1")
	jt.Run(t, workloads, jt.Cases{
		"the same field": {
			Steps: then(patching(deployment, checksum), again), Skips: "after a plain restart", Also: bothRestarts,
		},
		"one more field at the upgrade": {
			Steps: then(inheriting(deployment, func(l *jt.Ledger) { l.Patch(deployment, jt.Sets(checksum, 1), jt.Sets(image, 1)) }), again),
			Fails: "by changing spec.template.spec.containers[0].image", Fields: []string{image}, Also: bothRestarts,
		},
		"a slow roll that goes on": {Fails: "op deleted pods", Also: []string{workloads}, Steps: then(inheriting(first, func(l *jt.Ledger) {
			l.Store(second, jt.OwnedBy("kept"))
			l.Delete(first, jt.Gone)
		}), restarted(func(l *jt.Ledger) { l.Delete(second, jt.Gone) }))},
	})
}

func TestWhatTheEarlierReleaseLeftIsTheOperators(t *testing.T) {
	jt.Run(t, workloads, jt.Cases{
		"its annotation is removed": {Steps: inheriting(deployment, func(l *jt.Ledger) { l.Patch(jt.ConfigMap("kept"), jt.Removes(stamp)) })},
		"its object is written":     {Steps: inheriting(deployment, func(l *jt.Ledger) { l.Patch(agent, jt.Adds(stamp)) })},
		"its controls are ignored": {Skips: "wrote nothing for the controls that it inherited", Steps: func(l *jt.Ledger) {
			beforeUpgrade(l, func() {
				control := l.Control("kept")
				earlierCreates(l, deployment, jt.OwnedBy("kept"))
				l.Step(ledger.HandOver, control)
			})
		}},
		"its unfinished work is finished": {Inconclusive: "not ready", Steps: func(l *jt.Ledger) {
			beforeUpgrade(l, func() {
				l.Control("kept")
				earlierCreates(l, deployment, jt.OwnedBy("kept"))
				l.Remark(workloads, ledger.Missing, "not ready")
			})
			l.Patch(deployment, jt.Sets(image, 1))
		}},
	})
}

func TestDecoys(t *testing.T) {
	decoy, child := jt.ConfigMap("decoy"), jt.ConfigMap("child")
	spoiled := func(steps func(*jt.Ledger)) func(*jt.Ledger) {
		return func(l *jt.Ledger) {
			beforeUpgrade(l, func() {
				l.InstallWebhook()
				l.Decoy("decoy")
				l.AddStep(ledger.Step{Action: ledger.Edit, Object: decoy, Admitted: []pointer.Pointer{"/metadata/labels/admitted"}})
				earlierPatches(l, decoy, jt.Adds(stamp))
				earlierCreates(l, child, jt.OwnedBy("decoy"))
			})
			steps(l)
		}
	}
	jt.Run(t, "upgrade/decoys", jt.Cases{
		"only the earlier release wrote": {Steps: spoiled(func(*jt.Ledger) {})},
		"its marks are taken back": {Steps: spoiled(func(l *jt.Ledger) {
			l.Patch(decoy, jt.Removes(stamp))
			l.Delete(child, jt.Gone)
		})},
		"its mark is migrated":     {Steps: spoiled(func(l *jt.Ledger) { l.Patch(decoy, jt.Sets(stamp, 2)) }), Fails: "op wrote to it"},
		"the user's label is lost": {Steps: spoiled(func(l *jt.Ledger) { l.Patch(decoy, jt.Removes("/metadata/labels/a")) }), Fails: "op wrote to it"},
		"the decoy is deleted":     {Steps: spoiled(func(l *jt.Ledger) { l.Delete(decoy, jt.Gone) }), Fails: "op deleted it"},
	})
}
