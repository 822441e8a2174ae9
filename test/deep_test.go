package test

import (
	"regexp"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
)

const deepLimits = "window: 1s, timeout: 10s"

func TestEachDeepFaultIsNamed(t *testing.T) {
	t.Parallel()
	for name, planted := range map[string]struct{ with, check, fault, says string }{
		"never finishes a pair of writes": {"marks-done-first", "deep/kill", `(create|edit)/kill/1`, `killed after write 1 .*-summary is (missing|different)`},
		"never retries":                   {"swallows-errors", "deep/refusals", `(create|edit)/500/1`, `annotation demo/hash of ConfigMap \S+ is (missing|different)`},
		"repeats a create":                {"generates-child", "deep/lost-reply", `create/lost/1`, `ConfigMap \S+-job-\w+ is extra`},
		"gives up on a slow create":       {"impatient", "deep/slow-replies", `create/slow`, `ConfigMap \S+-job-\w+ is extra`},
		"misses a deletion":               {"ignores-tombstones", "deep/expired-watch", `delete/410`, `ConfigMap default/\S+-mirror is extra`},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			profile := scenario{with: planted.with, limits: deepLimits}.profile()
			r := prepare(t, profile, "--only", planted.check).finish(1)
			r.Expect(r.report.with("fail")).To(ConsistOf(planted.check))
			findings := r.report.check(planted.check).Findings
			r.Expect(findings).To(ConsistOf(And(
				HaveField("Rule", "restart"), HaveField("Fault", MatchRegexp("^"+planted.fault+"$")), HaveField("Message", MatchRegexp(planted.says)))))
			if planted.check != "deep/kill" {
				return
			}
			rerun := regexp.MustCompile(`rerun +handsoff run -f profile.yaml (.* --seed \d+ --fault .*)`).FindStringSubmatch(r.output.String())
			r.Expect(rerun).To(HaveLen(2))
			again := prepare(t, profile, strings.Fields(rerun[1])...).finish(1)
			again.Expect(again.report.check(planted.check).Findings).To(ConsistOf(HaveField("Fault", findings[0].Fault)))
			again.Expect(again.output.String()).To(ContainSubstring("deep/kill: 1 to try"))
		})
	}
}

func TestARuleBrokenOnlyUnderAFaultIsChargedToThatFault(t *testing.T) {
	t.Parallel()
	r := prepare(t, scenario{with: "stamps-after-error", limits: deepLimits}.profile(), "--fault", "edit/500/1", "--only", "scope/created").finish(1)
	r.Expect(r.report.with("fail")).To(ConsistOf("deep/refusals"))
	r.Expect(r.report.check("deep/refusals").Findings).To(HaveEach(And(
		HaveField("Rule", "scope"), HaveField("Fault", "edit/500/1"), HaveField("Message", HavePrefix("with a 500 in reply to write 1 for an edit, ConfigMap")))))
}

func TestCarefulHabitsSurviveEveryFault(t *testing.T) {
	t.Parallel()
	r := prepare(t, scenario{with: "finalizer,child", limits: "window: 1s"}.profile(), "--only", "deep").finish(0)
	r.Expect(r.report.with("pass")).To(HaveLen(5))
	r.Expect(r.report.check("deep/kill").Summary).To(ContainSubstring("each of 6 faults"))
}

func TestABackOffAfterAnExpiredWatchMayOutlastTheTimeout(t *testing.T) {
	t.Parallel()
	r := prepare(t, scenario{with: "backs-off", limits: deepLimits}.profile(), "--only", "deep/expired-watch", "--fault", "edit/410").finish(0)
	r.Expect(r.report.with("pass")).To(ConsistOf("deep/expired-watch"))
	r.Expect(r.output.String()).To(ContainSubstring("has not watched configmaps again"))
}
