package test

import (
	. "github.com/onsi/gomega"
)

// scopeCases are about an object that has the name of another, and about the operator's own webhooks.
func scopeCases() caseTable {
	const bystanders, created, updated = "scope/bystanders", "scope/created", "scope/updated"
	changes := func(with, check, field string) testCase {
		c := situation(scenario{with: with}, check, "fail", "faulty's mutating webhook changed it")
		expect := c.expect
		c.expect = func(r *run) {
			expect(r)
			r.Expect(r.report.Causes).To(ConsistOf(HaveField("Says", ContainSubstring(field))))
		}
		return c
	}
	return caseTable{
		"replaces its own ClusterRole": passing(scenario{with: "recreates-own-role"}, bystanders, bystanders),

		"webhook keeps to its matches": passing(scenario{with: "webhook-marks-matches"}, "scope/bystanders,scope/updated", bystanders, updated),
		"webhook adds a sidecar":       changes("webhook-adds-sidecar", bystanders, "spec.containers"),
		"webhook overrides a default":  changes("webhook-overrides-default", bystanders, "spec.dnsPolicy"),
		"webhook drops data":           changes("webhook-drops-data", created, "data.greeting"),
		"webhook acts only on update":  changes("webhook-acts-on-update", updated, "data.greeting"),
		"webhook stops answering": {
			scenario: scenario{with: "webhook-breaks"}, args: only(created), code: 3,
			expect: func(r *run) {
				r.Expect(r.report.Reason).To(HavePrefix("the mutating webhook stamp.demo.example did not answer"))
				r.Expect(r.report.with("pass", "fail", "error")).To(BeEmpty())
			},
		},
	}
}
