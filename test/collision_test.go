package test

func collisionCases() caseTable {
	const name, namesake, siblings = "collision/name", "collision/namesake", "collision/siblings"
	return caseTable{
		"keeps to its own children": passing(scenario{with: "keeps-summary,siblings-share,runs-deployment"}, "collision", name, namesake, siblings),

		"adopts by name":         situation(scenario{with: "collision-adopts"}, name, "fail", `-summary belongs to someone else, and faulty adopted it`),
		"replaces data by name":  situation(scenario{with: "collision-replaces-data"}, name, "fail", `faulty wrote to it`),
		"cleans up by name":      situation(scenario{with: "collision-deletes-by-name"}, name, "fail", `faulty deleted it`),
		"only adds data by name": situation(scenario{with: "collision-adds-data"}, name, "fail", `faulty wrote to it`),

		"sets an unvarying spec by name": situation(scenario{with: "collision-sets-spec"}, name, "fail", `^NetworkPolicy .* faulty wrote to it`),
		"sets it only on its own":        situation(scenario{with: "keeps-policy"}, name, "pass", `left alone someone else's NetworkPolicy`),
		"is refused":                     situation(scenario{with: "collision-is-refused"}, name, "warn", `faulty tried to write to it`),

		"prunes across namespaces":       situation(scenario{with: "namesake-prunes"}, namesake, "fail", `only a namesake .* faulty deleted ConfigMap \S+-summary`),
		"writes to an excluded namesake": situation(scenario{with: "namesake-stamps-all"}, namesake, "fail", `is outside the filter`),
		"remembers objects by name":      situation(scenario{with: "namesake-remembers"}, namesake, "fail", `wrote nothing for`),

		"takes over a shared child": situation(scenario{with: "siblings-take-over"}, siblings, "fail", `took ConfigMap \S+/peers from`),
		"cleans up its siblings":    situation(scenario{with: "siblings-clean-up-all"}, siblings, "fail", `deleted ConfigMap \S+-summary, a child of`),
	}
}
