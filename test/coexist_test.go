package test

func coexistCases() caseTable {
	const autoscaler, admission, rollout = "coexist/autoscaler", "coexist/admission", "coexist/rollout-restart"
	return caseTable{
		"lives with other writers":   passing(scenario{with: "runs-deployment,autoscales"}, "coexist", autoscaler, admission, rollout),
		"owns its replicas":          passing(scenario{with: "sets-replicas"}, "coexist", admission, rollout),
		"keeps its workload stopped": passing(scenario{with: "hibernates,autoscales"}, "coexist", admission, rollout),

		"fights its autoscaler":           situation(scenario{with: "sets-replicas,autoscales"}, autoscaler, "fail", `faulty put them back`),
		"undoes a rollout restart":        situation(scenario{with: "rollout-replaces-metadata"}, rollout, "fail", "faulty undid `kubectl rollout restart`"),
		"replaces what has a sidecar":     situation(scenario{with: "admission-replaces"}, admission, "fail", `faulty replaces Deployment \S+ on every pass`),
		"replaces it with another client": situation(scenario{with: "other-client-replaces"}, admission, "fail", `faulty replaces Deployment \S+ on every pass`),
		"strips a sidecar in vain":        situation(scenario{with: "admission-updates"}, admission, "warn", `writes in vain to Deployment`),
	}
}
