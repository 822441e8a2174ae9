package coexist_test

import (
	"testing"

	"github.com/handsoff-e2e/handsoff/internal/base/pointer"
	jt "github.com/handsoff-e2e/handsoff/internal/judge/judgetest"
	"github.com/handsoff-e2e/handsoff/internal/ledger"
)

var deployment = ledger.Ref{Group: "apps", Resource: "deployments", Namespace: "ns", Name: "app"}

// after gives the steps a Deployment on which another party has just set a field.
func after(action ledger.Action, field pointer.Pointer, steps func(*jt.Ledger, ledger.Ref)) func(*jt.Ledger) {
	return func(l *jt.Ledger) {
		l.Control("control")
		workload := l.Create(deployment, jt.OwnedBy("control"))
		l.Patch(workload, jt.Sets(field, 1))
		l.AddStep(ledger.Step{Action: action, Object: workload, Field: field}, jt.Sets(field, 2))
		steps(l, workload)
	}
}

const image = ledger.PodTemplate + "/spec/containers/0/image"

func TestAutoscaler(t *testing.T) {
	scaled := func(changes ...jt.Change) func(*jt.Ledger) {
		return after(ledger.Scale, "/spec/replicas", func(l *jt.Ledger, workload ledger.Ref) { l.Patch(workload, changes...) })
	}
	jt.Run(t, "coexist/autoscaler", jt.Cases{
		"a new image":                 {Passes: "it kept the replicas", Steps: scaled(jt.Sets(image, 2))},
		"the replicas":                {Fails: "op put them back", Fields: []string{"/spec/replicas"}, Steps: scaled(jt.Sets("/spec/replicas", 1))},
		"the replicas, with an image": {Fails: "op put them back", Steps: scaled(jt.Sets(image, 2), jt.Sets("/spec/replicas", 1))},
		"nothing was scaled":          {Skips: "not exercised", Steps: func(l *jt.Ledger) { l.Control("control") }},
	})
}

func TestRolloutRestart(t *testing.T) {
	const stamp = ledger.PodTemplate + "/metadata/annotations/restartedAt"
	restarted := func(changes ...jt.Change) func(*jt.Ledger) {
		return after(ledger.RolloutRestart, stamp, func(l *jt.Ledger, workload ledger.Ref) { l.Patch(workload, changes...) })
	}
	jt.Run(t, "coexist/rollout-restart", jt.Cases{
		"the stamp stays":                {Steps: restarted(jt.Sets("/spec/replicas", 2))},
		"the stamp goes":                 {Fails: "op undid", Steps: restarted(jt.Removes(stamp))},
		"it goes with a roll that's due": {Steps: restarted(jt.Removes(stamp), jt.Sets(image, 2))},
		"the workload is deleted": {Fails: "op undid", Steps: after(ledger.RolloutRestart, stamp, func(l *jt.Ledger, workload ledger.Ref) {
			l.Delete(workload, jt.Gone)
		})},
		"it goes with its control": {Steps: after(ledger.RolloutRestart, stamp, func(l *jt.Ledger, workload ledger.Ref) {
			l.Step(ledger.Delete, jt.ConfigMap("control"), jt.Deleting)
			l.Delete(workload, jt.Gone)
		})},
	})
}

func TestAdmission(t *testing.T) {
	injected := func(passes int, pass func(l *jt.Ledger, workload ledger.Ref, round int)) func(*jt.Ledger) {
		return func(l *jt.Ledger) {
			control := l.Control("control")
			workload := l.Create(deployment, jt.OwnedBy("control"))
			l.Step(ledger.Inject, control)
			for round := range passes {
				l.Settle()
				l.Step(ledger.Resync, control)
				pass(l, workload, round)
			}
		}
	}
	inVain := func(verb string) func(*jt.Ledger, ledger.Ref, int) {
		return func(l *jt.Ledger, workload ledger.Ref, _ int) { l.Write(ledger.Request{Verb: verb, Object: workload}) }
	}
	bump := func(l *jt.Ledger, workload ledger.Ref, round int) {
		l.Patch(workload, jt.Sets("/metadata/annotations/revision", round))
	}
	jt.Run(t, "coexist/admission", jt.Cases{
		"an apply that changes nothing":  {Steps: injected(3, inVain("apply"))},
		"an update that changes nothing": {Warns: "writes in vain", Steps: injected(3, inVain("update"))},
		"one late change":                {Steps: injected(1, bump)},
		"a change on every pass":         {Fails: "op changes", Steps: injected(3, bump)},
		"a copy of each new resourceVersion": {Steps: injected(3, func(l *jt.Ledger, workload ledger.Ref, round int) {
			l.Step(ledger.NewVersion, jt.ConfigMap("control"))
			bump(l, workload, round)
			l.Step(ledger.VersionCopied, jt.ConfigMap("control"))
		})},
		"a loop": {Fails: "with a sidecar in its pods, op writes in a loop", Steps: func(l *jt.Ledger) {
			control := l.Control("control")
			l.Step(ledger.Inject, control)
			l.Loop(jt.Patch(control), "/status/checkedAt")
		}},
		"a loop that needs no sidecar": {Also: []string{"quiet/idle", "quiet/idle"}, Steps: func(l *jt.Ledger) {
			plain := l.Announce(ledger.Copy{Token: "plain", Check: "quiet/idle", Role: ledger.Control, Object: jt.ConfigMap("plain")})
			control := l.Control("control")
			l.Step(ledger.Inject, control)
			l.Repeat(18, jt.Window/5, func(round int) {
				l.Patch(plain, jt.Stamps("/status/checkedAt", round))
				l.Patch(control, jt.Stamps("/status/checkedAt", round))
			})
		}},
	})
}
