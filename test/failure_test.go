package test

func failureCases() caseTable {
	const companion, namespace, quota = "failure/companion", "failure/namespace", "failure/quota"
	withSecret := func(with string) scenario { return impatient(widgets(with, "widget-with-secret.yaml")) }
	return caseTable{
		"copes":                       passing(withSecret("signs-out,quota-reports"), "failure", companion, namespace, quota),
		"protects its credentials":    passing(withSecret("protects-credentials"), "failure", companion, namespace),
		"has no child in a namespace": passing(scenario{with: "keeps-cluster-role"}, quota+",scope/created", "scope/created"),
		"has children of both scopes": situation(scenario{with: "keeps-cluster-role,quota-reports"}, quota, "pass", "refused its ConfigMap;"),

		"needs its credentials to let go": situation(withSecret("failure-needs-credentials"), companion, "fail", `^with its companions deleted first, .* cannot go`),
		"needs a new object to let go":    situation(withSecret("failure-leaves-receipt"), namespace, "fail", `^with its namespace deleted, .* cannot go`),
		"words each refusal anew":         situation(scenario{with: "quota-reports-anew"}, quota, "fail", `does not back off: .* annotation demo/failure`),
		"retries at a fixed interval":     situation(scenario{with: "quota-retries-steadily", limits: "window: 1500ms"}, quota, "warn", `tries again every`),
	}
}
