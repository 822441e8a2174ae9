package test

import . "github.com/onsi/gomega"

// timingCases are about work that comes late or only once, which a wrong guess at rest would miss or blame.
func timingCases() caseTable {
	const name, adopted = "collision/name", "faulty adopted it"
	widget := func(with string) scenario { return widgets(with, "widget.yaml") }
	runsAgain := func(c testCase) testCase {
		expect := c.expect
		c.expect = func(r *run) {
			expect(r)
			r.Expect(r.output.String()).To(ContainSubstring("work came after a rest, so the checks run again"))
		}
		return c
	}
	return caseTable{
		"adopts 4 s after its status":          situation(widget("adopts-late"), name, "fail", adopted),
		"makes its child 4 s after its status": situation(widget("makes-its-child-late"), name, "pass", "left alone"),
		"adopts after 7 s with no status":      situation(widget("adopts-after-silence"), name, "fail", adopted),
		"grows after 7 s with no status":       failing(widget("grows-after-silence"), "size/growth", "size/growth", "grew what is stored"),
		"starts with 7 s with no status":       passing(widget("starts-with-silence"), name+",size/growth", name, "size/growth"),
		"adopts late and has no status":        runsAgain(situation(scenario{with: "adopts-with-no-status"}, name, "fail", adopted)),
		"is late and has no status":            runsAgain(situation(scenario{with: "is-late-with-no-status"}, name, "pass", "left alone")),

		"loops in its first process":   failing(scenario{with: "loops-when-new"}, "quiet", "quiet/idle", "in a loop"),
		"bursts in its first process":  failing(scenario{with: "bursts-when-new"}, "quiet", "quiet/per-change", "times for one change"),
		"changes at its first restart": failing(scenario{with: "changes-at-its-restart"}, "restart", "restart/unchanged", "with no change"),
		"bursts after an upgrade": situation(
			scenario{with: "bursts-after-upgrade", operator: fromRelease1}, "upgrade/decoys", "fail", "^after the upgrade, faulty wrote 3. times"),
		"bursts once": endsIn(scenario{with: "bursts-once"}, "quiet/per-change", "warn", "^seen in only one of two tries"),

		"makes a nameless child for a decoy": failing(
			scenario{with: "hides-a-child"}, "scope/created", "scope/created", `only objects outside the filter had changed, and faulty created ConfigMap \S+/cfg-`),
		"makes a nameless child for a match": passing(scenario{with: "has-a-nameless-child"}, "scope/created", "scope/created"),

		"has one config while metadata churns": passing(
			scenario{with: "renders-one-config"}, "size/growth,churn", "size/growth", "churn/related", "churn/metadata"),
		"caps its back-off": situation(scenario{with: "caps-its-quota-back-off"}, "failure/quota", "pass", "^it backed off"),
		"rewrites every match for each": {
			scenario: scenario{with: "counts-matches"},
			expect: func(r *run) {
				r.Expect(r.report.Notes).To(ContainElement(ContainSubstring("write for the others")))
			},
		},
	}
}
