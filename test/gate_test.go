package test

import (
	"path/filepath"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
)

// verbose is what `handsoff report --verbose` prints for the run.
func (r *run) verbose(wantCode int) string {
	r.t.Helper()
	return r.judgeAgain(wantCode, "--verbose", "--artifacts", r.t.TempDir())
}

func TestABaselineGatesOnWhatIsNew(t *testing.T) {
	t.Parallel()
	const known, checks = "flickers,flip-flops", "--only=scope/created,quiet/idle,preserve/metadata"
	first := prepare(t, scenario{with: known, more: v2}.profile(), checks).finish(1)
	baseline := "--baseline=" + first.artifactPath("report.json")

	t.Run("the same faults pass, with no second showing", func(t *testing.T) {
		t.Parallel()
		r := prepare(t, scenario{with: known, more: v2}.profile(), checks, baseline).finish(0)
		r.Expect(r.output.String()).To(And(ContainSubstring("KNOWN "+first.report.Causes[0].ID), Not(ContainSubstring("trying again"))))
		r.Expect(r.output.String()).To(HaveSuffix(r.judgeAgain(0, baseline)))
		r.judgeAgain(1, "--baseline=")
	})
	t.Run("a new one fails its spec alone", func(t *testing.T) {
		t.Parallel()
		r := prepare(t, scenario{with: known + ",drops-labels", more: v2}.profile()).withGinkgo()
		r.Args = append(r.Args, "--", checks, baseline)
		r.finish(1)
		r.Expect(r.ginkgoFailures()).To(ConsistOf(MatchRegexp(`(?s)^\[It\] check preserve/metadata: .*to waive it`)))
	})
	t.Run("a bad one starts no cluster", func(t *testing.T) {
		t.Parallel()
		renamed := strings.Replace(scenario{}.profile(), "name: faulty", "name: other", 1)
		for says, r := range map[string]*run{
			"absent.json: no such file":    prepare(t, scenario{}.profile(), "--baseline", filepath.Join(first.Dir, "absent.json")),
			`it is the report on "faulty"`: prepare(t, renamed, baseline),
		} {
			r.Expect(r.finish(2).output.String()).To(And(ContainSubstring(says), Not(ContainSubstring("starting the local cluster"))))
			r.Expect(r.failures()).To(HaveKeyWithValue("handsoff/run", ContainSubstring(says)))
		}
	})
}

// TestARunThatFailedIsItsOwnBaseline takes cases in which one failure keeps other rules from finding more.
func TestARunThatFailedIsItsOwnBaseline(t *testing.T) {
	t.Parallel()
	for _, name := range []string{"fault-writes-after-a-restart", "fault-tries-and-rbac-refuses", "coexist-replaces-what-has-a-sidecar"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := newCall(t, "report", "_artifacts")
			recording{name: name}.unpack(r)
			r.expectExitCode(1)
			r.Expect(r.judgeAgain(0, "--baseline", r.artifactPath("report.json"))).To(And(ContainSubstring("KNOWN "), Not(ContainSubstring("GONE "))))
		})
	}
}
