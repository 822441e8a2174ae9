package test

import . "github.com/onsi/gomega"

func resyncCases() caseTable {
	const check = "resync/unchanged"
	fails := func(with, says string) testCase {
		planted := fault{scenario: scenario{with: with}, check: check, says: says}
		return testCase{scenario: planted.scenario, args: only(check), code: 1, expect: planted.expectItsFamilyToFail}
	}
	heartbeat := scenario{
		with:    "resync-stamps",
		watches: "{sample: configmap.yaml, " + labelFilter + ", heartbeats: [{path: /metadata/annotations/demo~1synced, every: 1s}]}",
	}
	return caseTable{
		"stamps the time":    fails("resync-stamps", "^at 4 of 4 resyncs .* annotation demo/synced; if .* is a heartbeat"),
		"rolls its workload": fails("resync-rolls", "^at [34] of 4 resyncs .* wrote to Deployment .*spec.template"),
		"writes in vain and posts an event": endsIn(scenario{with: "resync-writes"}, check, "warn",
			"^at 4 of 4 resyncs with no change, faulty sent a patch for ConfigMap .*, which changes nothing$"),
		"applies its child":        endsIn(scenario{with: "resync-applies"}, check, "pass", "^no write recurred over 4 resyncs of up to 2 objects"),
		"counts its matches":       endsIn(scenario{with: "counts-matches"}, check, "pass", "^no write recurred over 4 resyncs"),
		"has a declared heartbeat": endsIn(heartbeat, check, "pass", "^no write recurred over 4 resyncs"),

		"another client stamps the time": fails("other-client-stamps", "^at 4 of 8 resyncs .* wrote to ConfigMap .*data.note"),
		"another client keeps a hash": endsIn(scenario{with: "other-client-keeps-hash"}, check, "pass",
			"^no write recurred over 8 resyncs"),
		"another client copies the version": {
			scenario: scenario{with: "other-client-copies-version"}, args: only(check + ",scope/created"),
			expect: func(r *run) {
				r.Expect(r.report.check(check).Summary).To(MatchRegexp("^not exercised: faulty copies the resourceVersion"))
			},
		},
	}
}

// endsIn is a run of one check that fails nothing.
func endsIn(s scenario, check, verdict, says string) testCase {
	return testCase{scenario: s, args: only(check), expect: func(r *run) {
		r.Expect(r.report.check(check).Verdict).To(Equal(verdict), r.report.check(check).Summary)
		r.Expect(r.report.check(check).Summary).To(MatchRegexp(says))
	}}
}
