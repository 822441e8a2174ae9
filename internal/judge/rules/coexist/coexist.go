// Package coexist judges whether the operator lives with the others who write to its children.
package coexist

import (
	"github.com/handsoff-e2e/handsoff/internal/judge/rule"
	"github.com/handsoff-e2e/handsoff/internal/ledger"
)

// Family leaves a fight that does not end to the rules on loops, whose findings these checks then report.
var Family = rule.Family{
	Name: "coexist",
	Checks: []rule.Check{
		{
			ID: "coexist/autoscaler", Rule: undoneScaling, Situation: "with an autoscaler at work",
			Pass: rule.Says("it kept the replicas that an autoscaler had set"), NotExercised: without(ledger.Scale, "no child was scaled"),
		},
		{
			ID: "coexist/admission", Rule: foughtAdmission, Situation: "with a sidecar in its pods", NeedsRounds: true,
			Pass:         rule.Says("it came to rest with a sidecar, requests and a toleration added to its pods"),
			NotExercised: without(ledger.Inject, "no pod and no pod template of the control's passed the webhook"),
		},
		{
			ID: "coexist/rollout-restart", Rule: undoneRestarts, Situation: "after `kubectl rollout restart`",
			Pass: rule.Says("it kept the annotation that restarts a workload"), NotExercised: without(ledger.RolloutRestart, "no workload was restarted"),
		},
	},
}

// without is a NotExercised for a check that needs a step.
func without(action ledger.Action, reason string) func(*rule.Run, string) []string {
	return func(run *rule.Run, _ string) []string {
		if len(stepsOf(run, action)) == 0 {
			return []string{reason}
		}
		return nil
	}
}
