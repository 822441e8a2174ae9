package test

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	. "github.com/onsi/gomega"
)

// judgeAgain runs `handsoff report` on the run's artifacts, and returns its output.
func (r *run) judgeAgain(wantCode int, flags ...string) string {
	r.t.Helper()
	cmd := exec.Command(filepath.Join(bin, "handsoff"), append([]string{"report", "_artifacts"}, flags...)...)
	cmd.Dir = r.Dir
	output, _ := cmd.CombinedOutput() // The exit code is checked.
	r.Expect(cmd.ProcessState.ExitCode()).To(Equal(wantCode), "%s", output)
	return string(output)
}

func TestASavedRunIsJudgedAsTheRunWas(t *testing.T) {
	t.Parallel()
	r := prepare(t, scenario{with: "flickers,grows-requests,child,posts-events"}.profile()).finish(1)
	r.Expect(r.artifact("report.html")).To(And(
		ContainSubstring("<title>FAIL: faulty"), MatchRegexp(`<span class="added"> +demo/hash: `), MatchRegexp(`<span class="removed"> +demo/hash: `),
		ContainSubstring("limits.patchBytes: 32,768 B"), ContainSubstring(`id="write-data"`), Not(ContainSubstring(`id="brief"`)),
	))

	original := map[string]string{}
	for _, name := range []string{"report.json", "report.html", "junit_handsoff.xml", "metadata.json", "summary.md"} {
		original[name] = r.artifact(name)
		r.Expect(os.Remove(filepath.Join(r.Dir, "_artifacts", name))).To(Succeed())
	}
	original["ledger.jsonl"] = r.artifact("ledger.jsonl")
	expectTheOriginal := func() {
		for name, want := range original {
			r.Expect(r.artifact(name)).To(Equal(want), name)
		}
	}
	r.Expect(r.output.String()).To(HaveSuffix(r.judgeAgain(1)))
	expectTheOriginal()
	r.judgeAgain(1, "-f", "profile.yaml")
	expectTheOriginal()

	r.Expect(r.report.with("pass")).To(ContainElement("size/annotations"))
	r.Expect(r.judgeAgain(1, "--annotation-bytes=10", "--artifacts=stricter")).To(ContainSubstring("FAIL size/annotations"))
	r.Expect(r.judgeAgain(2, "--patch-bytes=4K")).To(ContainSubstring(`"4K" is ambiguous`))
	expectTheOriginal()
}
