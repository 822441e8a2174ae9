package cli

import (
	"os"
	"path/filepath"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/handsoff-e2e/handsoff/internal/ledger/ledgertest"
	"github.com/handsoff-e2e/handsoff/internal/report"
)

// passedBefore returns the folder of a run that passed, with its reports.
func passedBefore(t *testing.T) string {
	dir := ledgertest.NewScript(t, "op").Finish()
	NewWithT(t).Expect(os.WriteFile(filepath.Join(dir, "metadata.json"), []byte(`{"theirs":"kept"}`), 0o644)).To(Succeed())
	expectReport(t, 0, "handsoff: PASS", dir)
	return dir
}

func expectNoPass(t *testing.T, dir string) {
	t.Helper()
	g := NewWithT(t)
	read := func(name string) string {
		text, _ := os.ReadFile(filepath.Join(dir, name)) // No file is no pass.
		return string(text)
	}
	g.Expect(read("report.json")).NotTo(ContainSubstring("\n  \"verdict\": \"pass\""))
	g.Expect(read("junit_handsoff.xml")).To(Or(BeEmpty(), ContainSubstring("<failure")))
	g.Expect(read("report.html")).To(Or(BeEmpty(), ContainSubstring("cannot write the artifacts")))
	g.Expect(read("metadata.json")).NotTo(ContainSubstring("pass"))
}

func TestNoReportPassesIfOneCannotBeWritten(t *testing.T) {
	for _, name := range []string{"report.json", "junit_handsoff.xml", "report.html", "metadata.json"} {
		dir := passedBefore(t)
		// This stops root too, unlike a file's mode.
		NewWithT(t).Expect(os.MkdirAll(filepath.Join(dir, "."+name+".new", "in-the-way"), 0o755)).To(Succeed())
		expectReport(t, 4, "handsoff: ERROR", dir)
		expectNoPass(t, dir)
		NewWithT(t).Expect(os.ReadFile(filepath.Join(dir, "metadata.json"))).To(ContainSubstring("kept"))
	}
}

func TestARunStartsByRemovingEarlierReports(t *testing.T) {
	dir := passedBefore(t)
	folder, err := report.OpenFolder(dir)
	NewWithT(t).Expect(err).To(Succeed())
	defer folder.Close()
	expectNoPass(t, dir)
}

func TestAMistypedReportCommandSparesOnlyTheRunsOwnReports(t *testing.T) {
	dir, out := passedBefore(t), t.TempDir()
	expectReport(t, 0, "handsoff: PASS", dir, "--artifacts", out)
	expectReport(t, 2, "absent.yaml", dir, "--artifacts", out, "-f", "absent.yaml")
	expectNoPass(t, out)
	expectReport(t, 2, "absent.yaml", dir, "-f", "absent.yaml")
	NewWithT(t).Expect(filepath.Join(dir, "report.json")).To(BeARegularFile())
}
