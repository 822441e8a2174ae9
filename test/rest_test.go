package test

import . "github.com/onsi/gomega"

// restCases are about sizes at rest, and about what is a loop. Each runs only the checks that it is about.
func restCases() caseTable {
	fails := func(s scenario, check, says string) testCase {
		planted := fault{scenario: s, check: check, says: says}
		return testCase{scenario: s, args: only(check), code: 1, expect: planted.expectItsFamilyToFail}
	}
	passes := func(s scenario, check, verdict, says string) testCase {
		return testCase{scenario: s, args: only(check), expect: func(r *run) {
			r.Expect(r.report.check(check).Verdict).To(Equal(verdict))
			r.Expect(r.report.check(check).Summary).To(MatchRegexp(says))
		}}
	}
	oneConfig := passes(scenario{with: "renders-one-config"}, "size/growth", "pass", "^level over")
	// Other checks must add to the config meanwhile.
	oneConfig.args = only("size,quiet,events")

	return caseTable{
		"grows a journal that names no copy": fails(
			scenario{with: "grows-small-journal"}, "size/growth", "grew what is stored .* in ConfigMap default/demo-journal"),
		"has one config that grows with each match": oneConfig,
		"grows once an edit has settled": fails(
			scenario{with: "grows-when-settled"}, "size/growth", "grew what is stored"),
		"keeps the last 100 entries":          passes(scenario{with: "long-history"}, "size/growth", "pass", "^level over 130 edits"),
		"deletes old children 8 windows late": passes(scenario{with: "tidies-late"}, "size/growth", "pass", "^level over"),

		"renews a lock of its own": passes(scenario{with: "own-lock"}, "quiet/idle", "warn", "taken for a leader lock"),
		"notes the time once its workload is ready": fails(
			scenario{with: "ready-loop"}, "quiet/idle", "in a loop that changes only timestamps"),
		"remakes its workload once that is ready": fails(
			scenario{with: "remakes-workload"}, "quiet/idle", "keeps (creating|deleting and remaking) deployments"),
		"notes once that its workload is ready": passes(scenario{with: "runs-workload"}, "quiet/idle", "pass", "^its writes stopped"),
	}
}
