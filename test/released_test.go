package test

import (
	"os"
	"path/filepath"
	"testing"

	. "github.com/onsi/gomega"
)

// The ledgers in released/ have format 1, as fdd4855 wrote them.
func TestAReleasedLedgerIsJudgedByTheRulesThatNeedNoRounds(t *testing.T) {
	t.Parallel()
	for name, want := range map[string]struct {
		code                int
		fails, needsANewRun string
	}{
		"collision-adopts-by-name":           {code: 1, fails: "collision/name"},
		"fault-drops-finalizers":             {code: 1, fails: "preserve/metadata"},
		"fault-writes-after-a-restart":       {code: 1, fails: "scope/restart", needsANewRun: "quiet/idle"},
		"fault-writes-30-times-for-one-edit": {code: 3, needsANewRun: "quiet/per-change"},
		"working-bursts-in-both-showings":    {code: 3, needsANewRun: "quiet/per-change"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := newCall(t, "report", "_artifacts")
			r.Expect(os.Mkdir(r.artifactPath(""), 0o755)).To(Succeed())
			r.write("_artifacts/ledger.jsonl", r.unpack(filepath.Join("released", name+".jsonl.zst")))

			r.expectExitCode(want.code)
			r.report = r.parseReport(r.artifact("report.json"))
			r.Expect(r.report.with("error")).To(BeEmpty())
			if want.fails != "" {
				r.Expect(r.report.with("fail")).To(ContainElement(want.fails))
			}
			if want.needsANewRun != "" {
				r.Expect(r.report.check(want.needsANewRun)).To(And(HaveField("Verdict", "inconclusive"), HaveField("Summary", ContainSubstring("needs a new run"))))
			}
		})
	}
}
