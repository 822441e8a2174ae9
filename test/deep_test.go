package test

import (
	"regexp"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
)

const deepLimits = "timeout: 10s"

// deepFault shows only under an injected fault. check must name that fault, in a finding that matches says.
type deepFault struct{ with, check, fault, says string }

var deepFaults = map[string]deepFault{
	"never finishes a pair of writes": {"marks-done-first", "deep/kill", `(create|edit)/kill/1`, `killed after write 1 .*-summary is (missing|different)`},
	"never retries":                   {"swallows-errors", "deep/refusals", `(create|edit)/500/1`, `annotation demo/hash of ConfigMap \S+ is (missing|different)`},
	"repeats a create":                {"generates-child", "deep/lost-reply", `create/lost/1`, `ConfigMap \S+-job-\w+ is extra`},
	"gives up on a slow create":       {"impatient", "deep/slow-replies", `create/slow`, `ConfigMap \S+-job-\w+ is extra`},
	"misses a deletion":               {"ignores-tombstones", "deep/expired-watch", `delete/410`, `ConfigMap default/\S+-mirror is extra`},
}

func deepCases() caseTable {
	table := caseTable{
		"breaks a rule only under a fault": {
			scenario: scenario{with: "stamps-after-error", limits: deepLimits},
			args:     []string{"--only=scope/created", "--fault=edit/500/1"}, code: 1,
			expect: func(r *run) {
				r.Expect(r.report.with("fail")).To(ConsistOf("deep/refusals"))
				r.Expect(r.report.check("deep/refusals").Findings).To(HaveEach(And(
					HaveField("Rule", "scope"), HaveField("Fault", "edit/500/1"),
					HaveField("Message", HavePrefix("with a 500 in reply to write 1 for an edit, ConfigMap")))))
			},
		},
		"is careful, and survives every fault": {
			scenario: scenario{with: "finalizer,child"}, args: only("deep/kill,deep/refusals,deep/lost-reply,deep/slow-replies,deep/expired-watch"),
			expect: func(r *run) {
				r.Expect(r.report.with("pass")).To(HaveLen(5))
				r.Expect(r.report.check("deep/kill").Summary).To(ContainSubstring("each of 6 faults"))
			},
		},
		"backs off for longer than the timeout after an expired watch": {
			scenario: scenario{with: "backs-off", limits: deepLimits},
			args:     []string{"--only=deep/expired-watch", "--fault=edit/410"},
			expect:   func(r *run) { r.Expect(r.report.with("pass")).To(ConsistOf("deep/expired-watch")) },
		},
	}
	for name, planted := range deepFaults {
		c := testCase{scenario: planted.scenario(), args: only(planted.check), code: 1, expect: planted.expectToBeNamed}
		if planted.check == "deep/kill" {
			c.expect = planted.expectTheRerunToInjectOnlyThatFault
		}
		table[name] = c
	}
	return table
}

func TestDeepPassesAnOperatorWhosePodsHaveGeneratedNamesInThem(t *testing.T) {
	t.Parallel()
	r := prepare(t, scenario{with: "runs-pod"}.profile(), "--only=deep/refusals", "--fault=edit/500/1").finish(0)
	r.Expect(r.report.with("pass")).To(ConsistOf("deep/refusals"))
	r.Expect(r.artifact("ledger.jsonl")).To(ContainSubstring("kube-api-access-"))
}

func (f deepFault) scenario() scenario { return scenario{with: f.with, limits: deepLimits} }

func (f deepFault) expectToBeNamed(r *run) {
	r.Expect(r.report.with("fail")).To(ConsistOf(f.check))
	r.Expect(r.report.check(f.check).Findings).To(ConsistOf(And(
		HaveField("Rule", "restart"), HaveField("Fault", MatchRegexp("^"+f.fault+"$")), HaveField("Message", MatchRegexp(f.says)))))
}

func (f deepFault) expectTheRerunToInjectOnlyThatFault(r *run) {
	f.expectToBeNamed(r)
	rerun := regexp.MustCompile(`rerun +handsoff run -f profile.yaml (.* --seed \d+ --fault .*)`).FindStringSubmatch(r.output.String())
	r.Expect(rerun).To(HaveLen(2))
	injected := r.report.check(f.check).Findings[0].Fault

	again := newRun(r.t, f.scenario().profile(), strings.Fields(rerun[1])...).finish(1)
	again.Expect(again.report.check(f.check).Findings).To(ConsistOf(HaveField("Fault", injected)))
	again.Expect(again.output.String()).To(ContainSubstring(f.check + ": 1 to try"))
}
