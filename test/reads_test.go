package test

func readsCases() caseTable {
	const check = "reads/lists"
	// Other checks' controls draw lists too.
	forMatches := endsIn(scenario{with: "lists-for-matches"}, check, "pass", "^its lists did not grow with changes to unrelated configmaps and secrets")
	forMatches.args = only("reads,quiet,size/growth")
	return caseTable{
		"lists secrets when any changes": endsIn(scenario{with: "lists-on-any-secret"}, check, "warn",
			`^6 rounds of changes to unrelated configmaps and secrets drew 6 uncached lists of secrets in a namespace from faulty, with [1-9][\d,]+ B`),
		"pages through another kind across the cluster": endsIn(scenario{with: "pages-on-any-secret"}, check, "warn",
			"drew 6 uncached lists of namespaces across the cluster"),
		"lists when an object outside its filter changes": endsIn(widgets("lists-for-excluded", "widget.yaml"), check, "warn",
			"changes to unrelated widgets.demo.example drew"),
		"lists for its matches only": forMatches,
		"lists on a timer":           endsIn(scenario{with: "lists-on-a-timer"}, check, "pass", "^its lists did not grow"),
	}
}
