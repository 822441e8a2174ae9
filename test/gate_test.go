package test

import (
	"os"
	"path/filepath"
	"regexp"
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
	first := prepare(t, scenario{with: known}.profile(), checks).finish(1)
	baseline := "--baseline=" + first.artifactPath("report.json")

	t.Run("the same faults pass, with no second showing", func(t *testing.T) {
		t.Parallel()
		r := prepare(t, scenario{with: known}.profile(), checks, baseline).finish(0)
		r.Expect(r.output.String()).To(And(ContainSubstring("KNOWN "+first.report.Causes[0].ID), Not(ContainSubstring("trying again"))))
		r.Expect(r.output.String()).To(HaveSuffix(r.judgeAgain(0, baseline)))
		r.judgeAgain(1, "--baseline=")
	})
	t.Run("a new one fails its spec alone", func(t *testing.T) {
		t.Parallel()
		r := prepare(t, scenario{with: known + ",drops-labels"}.profile()).withGinkgo()
		r.Args = append(r.Args, "--", checks, baseline)
		r.finish(1)
		r.Expect(r.ginkgoFailures()).To(ConsistOf(MatchRegexp(`(?s)^\[It\] check preserve/metadata: .*to waive it`)))
	})
	t.Run("the report that the run would replace is refused, and stays", func(t *testing.T) {
		t.Parallel()
		profile := scenario{with: known + ",drops-labels"}.profile()
		suite := prepare(t, profile).withGinkgo()
		suite.Args = append(suite.Args, "--")
		for r, code := range map[*run]int{prepare(t, profile): 2, suite: 1} {
			r.Expect(os.CopyFS(r.artifactPath(""), os.DirFS(first.artifactPath("")))).To(Succeed())
			link := filepath.Join(r.Dir, "link.json")
			r.Expect(os.Symlink(r.artifactPath("report.json"), link)).To(Succeed())
			r.Args = append(r.Args, "--baseline="+link)
			r.expectExitCode(code)
			r.Expect(r.output.String()).To(ContainSubstring("a retry would know every new cause"))
			r.Expect(r.artifact("report.json")).To(Equal(first.artifact("report.json")))
		}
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

func TestWhatIsAcceptedCoversOneThing(t *testing.T) {
	t.Parallel()
	const checks = "--only=scope/created,scope/unmatched"
	first := prepare(t, scenario{with: "keeps-former-match"}.profile(), checks).finish(1)
	waivers := "waivers:\n"
	for _, printed := range regexp.MustCompile(`to waive it +(.*)""`).FindAllStringSubmatch(first.output.String(), -1) {
		waivers += printed[1] + "meant}\n"
	}
	for with, code := range map[string]int{"keeps-former-match": 0, "ignores-filter": 1} {
		t.Run(with, func(t *testing.T) {
			r := prepare(t, scenario{with: with}.profile(), checks, "--baseline", first.artifactPath("report.json")).finish(code)
			r.Expect(r.output.String()).NotTo(ContainSubstring("GONE "))
			r.write("waivers.yaml", waivers)
			r.judgeAgain(code, "--baseline=", "-f", "waivers.yaml")
		})
	}
}

func TestWorkThatHasStoppedIsPointedOut(t *testing.T) {
	t.Parallel()
	const checks = "--only=scope/created"
	healthy := prepare(t, scenario{with: "child"}.profile(), checks).finish(0)
	r := prepare(t, scenario{}.profile(), checks, "--baseline", healthy.artifactPath("report.json")).finish(0)
	r.Expect(r.output.String()).To(MatchRegexp(`GONE \w+ of child ConfigMap: \d+ in the baseline, and none`))
}
