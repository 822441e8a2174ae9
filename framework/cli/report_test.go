package cli

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/handsoff-e2e/handsoff/internal/ledger"
	"github.com/handsoff-e2e/handsoff/internal/ledger/ledgertest"
	"github.com/handsoff-e2e/handsoff/internal/report"
)

// callReport returns the exit code, and the output with any error.
func callReport(args ...string) (code int, output string) {
	var out strings.Builder
	cmd := reportCommand(&code)
	cmd.SilenceUsage = true
	cmd.SetOut(&out)
	cmd.SetErr(&out)
	cmd.SetArgs(args)
	_ = cmd.Execute() // It prints its error.
	return code, out.String()
}

func expectReport(t *testing.T, wantCode int, wantText string, args ...string) {
	t.Helper()
	code, output := callReport(args...)
	NewWithT(t).Expect(output).To(ContainSubstring(wantText))
	NewWithT(t).Expect(code).To(Equal(wantCode))
}

func TestAStoredLedgerOfFormat1KeepsItsVerdict(t *testing.T) {
	g, dir := NewWithT(t), ledgertest.Save(t, ledgertest.Format1(t))
	expectReport(t, 1, "FAIL for faulty in 8.2 s (1 fail, 3 pass)", dir)
	expectReport(t, 1, "FAIL scope/bystanders: Namespace handsoff-qr0kdbb belongs to someone else", filepath.Join(dir, ledger.FileName))
	g.Expect(report.Saved(dir)).To(HaveField("Checks", ContainElement(And(HaveField("ID", "scope/bystanders"), HaveField("FindingCount", 4)))))
	g.Expect(os.ReadFile(filepath.Join(dir, "report.html"))).To(ContainSubstring("demo/in-use: &#34;true&#34;"))
	g.Expect(filepath.Join(dir, "junit_handsoff.xml")).To(BeARegularFile())
}

func TestAStoredLedgerOfFormat1KeepsItsLeakTrialAndGrant(t *testing.T) {
	g := NewWithT(t)
	code, output := callReport(ledgertest.Save(t, ledgertest.Format1Conduct(t)))
	g.Expect(output).To(And(
		ContainSubstring("(2 fail, 1 warn, 2 pass)"),
		ContainSubstring("FAIL secret/logs: faulty logged a Secret's data, as a list of bytes, first on line 4"),
		MatchRegexp(`FAIL deep/refusals: with a 500 .* annotation demo/hash of Secret \S+ is different`),
		ContainSubstring("--seed 841481 --fault edit/500/1"),
		ContainSubstring("WARN rbac/unused: ClusterRole keeper grants what faulty never used: delete on secrets"),
	))
	g.Expect(code).To(Equal(1))
}

func TestReportExitsAsRunDoes(t *testing.T) {
	text := ledgertest.Format1(t)
	dir := ledgertest.Save(t, text)
	allowing := func(limits string) string {
		path := filepath.Join(t.TempDir(), "limits.yaml")
		NewWithT(t).Expect(os.WriteFile(path, []byte("allow: [{resource: namespaces}]\nlimits: {"+limits+"}"), 0o644)).To(Succeed())
		return "--profile=" + path
	}
	expectReport(t, 0, "handsoff: PASS", dir, allowing(""))
	expectReport(t, 1, "57 B patch to ConfigMap", dir, allowing(""), "--patch-bytes=56")
	expectReport(t, 1, "over limits.updateBytes of 512 B", dir, allowing(""), "--update-bytes=0.5Ki")
	expectReport(t, 2, "limits.yaml:2: limits.window: 5 has no unit", dir, allowing("window: 5"))
	expectReport(t, 2, "is not the artifacts folder of a run", t.TempDir())
	expectReport(t, 3, "a longer window needs a new run", dir, allowing("window: 5s"))
	expectReport(t, 4, "the ledger ends in half a line", ledgertest.Save(t, text[:len(text)/2]), allowing(""))
	expectReport(t, 4, "not a directory", dir, allowing(""), "--artifacts", filepath.Join(dir, ledger.FileName, "out"))
}

func TestReportHarmsNothing(t *testing.T) {
	g, text := NewWithT(t), ledgertest.Format1(t)
	dir, other := ledgertest.Save(t, text), ledgertest.Save(t, "another run's")
	contents := func(dir string) []string {
		names, _ := filepath.Glob(filepath.Join(dir, "*"))
		return names
	}

	elsewhere := filepath.Join(t.TempDir(), "new", "folder")
	expectReport(t, 1, "reports in "+elsewhere, dir, "--artifacts", elsewhere)
	g.Expect(contents(elsewhere)).To(HaveLen(6))
	expectReport(t, 2, "holds the ledger of another run", dir, "--artifacts", other)
	expectReport(t, 2, "ledger.jsonl:1: this is not a handsoff ledger", other)
	g.Expect(append(contents(dir), contents(other)...)).To(HaveEach(HaveSuffix(ledger.FileName)))

	g.Expect(os.Symlink(ledger.FileName, filepath.Join(dir, ".report.json.new"))).To(Succeed())
	g.Expect(os.Symlink(ledger.FileName, filepath.Join(dir, "report.html"))).To(Succeed())
	expectReport(t, 1, "reports in "+dir, dir)
	g.Expect(os.ReadFile(filepath.Join(dir, ledger.FileName))).To(BeEquivalentTo(text))

	running, err := report.OpenFolder(other)
	g.Expect(err).To(Succeed())
	defer running.Close()
	expectReport(t, 2, "another handsoff is still using", other)
}
