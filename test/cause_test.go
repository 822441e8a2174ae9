package test

import (
	. "github.com/onsi/gomega"
)

// causeCases are about the credentials that an operator generates.
func causeCases() caseTable {
	return caseTable{
		"spreads a password that it generates": {
			scenario: scenario{with: "secret-generated"}, args: only("secret"), code: 1,
			expect: func(r *run) {
				r.Expect(r.report.with("fail")).To(ConsistOf("secret/writes", "secret/logs"))
				r.Expect(r.report.check("secret/writes").Summary).To(MatchRegexp(`under "password" in Secret \S+-db in a write to ConfigMap`))
				r.Expect(r.report.check("secret/logs").Summary).To(MatchRegexp(`first on line \d+ of logs/faulty.log`))
				r.expectNoArtifactToHold("generated-")
			},
		},
		"keeps a password that it generates": {
			scenario: scenario{with: "secret-kept"}, args: only("secret"),
			expect: func(r *run) {
				r.Expect(r.report.with("pass")).To(ConsistOf("secret/writes", "secret/logs"))
				r.Expect(r.report.check("secret/writes").Summary).To(MatchRegexp(`^\d+ credentials that it generated were in no write`))
			},
		},
	}
}
