package report

import (
	"encoding/base64"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/handsoff-e2e/handsoff/internal/base/redact"
	"github.com/handsoff-e2e/handsoff/internal/judge"
	"github.com/handsoff-e2e/handsoff/internal/judge/rule"
	"github.com/handsoff-e2e/handsoff/internal/ledger"
	"github.com/handsoff-e2e/handsoff/internal/ledger/history"
	"github.com/handsoff-e2e/handsoff/internal/ledger/ledgertest"
)

// writePage makes the reports of the ledger in dir, and returns the path of the page.
func writePage(t testing.TB, dir string) string {
	g := NewWithT(t)
	folder, err := OpenSaved(dir, dir)
	g.Expect(err).To(Succeed())
	defer folder.Close()
	h, err := history.Load(folder.Entries())
	g.Expect(err).To(Succeed())
	g.Expect(folder.WriteLast(New(h), h)).To(Succeed())
	return filepath.Join(dir, pageFile)
}

func pageText(t testing.TB, dir string) string {
	text, err := os.ReadFile(writePage(t, dir))
	NewWithT(t).Expect(err).To(Succeed())
	return string(text)
}

func TestThePageOfARunHoldsNoSecret(t *testing.T) {
	const password = "correct-horse"
	g, s := NewWithT(t), ledgertest.NewScript(t, "op")
	decoy := s.Copy(ledgertest.Created, ledger.Decoy, "plain")
	s.Annotate(decoy, "the password is "+password)
	s.Annotate(decoy, "in base64 "+base64.StdEncoding.EncodeToString([]byte(password)))
	s.Add(ledger.Entry{Response: &ledger.Response{
		Request: s.Send(ledger.Request{Verb: "update", Object: decoy, Body: password}), Status: http.StatusBadRequest, Message: "not " + password,
	}})
	unmasked, err := os.ReadFile(filepath.Join(s.Finish(), ledger.FileName))
	g.Expect(err).To(Succeed())
	g.Expect(string(unmasked)).To(ContainSubstring(password))

	// As in a run, the History is given each entry with its secrets.
	folder, err := OpenFolder(t.TempDir())
	g.Expect(err).To(Succeed())
	defer folder.Close()
	secrets, entries := &redact.Secrets{}, ledgertest.Reader(string(unmasked))
	secrets.Add(password)
	first, err := entries.Next()
	g.Expect(err).To(Succeed())
	journal := history.NewJournal(ledger.NewWriter(folder.Ledger, secrets), *first.Header)
	for entry, err := entries.Next(); err == nil; entry, err = entries.Next() {
		journal.Record(entry)
	}
	g.Expect(history.Read(journal, func(h *history.History) error { return folder.WriteLast(New(h), h) })).To(Succeed())
	g.Expect(os.ReadFile(filepath.Join(folder.Dir, pageFile))).To(And(
		ContainSubstring("demo/note: the password is *************"), ContainSubstring("refused: not *************"),
		Not(ContainSubstring(password)), Not(ContainSubstring("Y29ycmVjdC1ob3JzZ")),
	))
}

func TestWithoutContentThePageGivesTheChangedPaths(t *testing.T) {
	text := ledgertest.Format1(t)
	var withheld strings.Builder
	for line := range strings.Lines(text) {
		if before, _, found := strings.Cut(line, `"content":`); found {
			line = before + `"withheld":"foreign"}}` + "\n"
		}
		withheld.WriteString(line)
	}
	NewWithT(t).Expect(pageText(t, ledgertest.Save(t, withheld.String()))).To(And(
		ContainSubstring("content is withheld: it belongs to a shared cluster"), ContainSubstring("add /metadata/labels/demo~1in-use"),
	))
}

func failedBy(findings []rule.Finding, checks ...Check) Report {
	causes := []judge.Cause{{Verdict: judge.Fail, Checks: []string{checks[0].ID}, Findings: findings, FindingCount: len(findings)}}
	return Report{Judgement: judge.Judgement{Verdict: judge.Fail, Checks: checks, Causes: causes}}
}

func TestAFindingNeedsNoTimelineAndNoName(t *testing.T) {
	findings := []rule.Finding{{Rule: "rbac", Message: "it may do anything"}, {Message: "it lists all", Timeline: []rule.Event{{Verb: "LIST", Ledger: 99}}}}
	report := failedBy(findings,
		Check{ID: "rbac/wide", Verdict: judge.Fail, Findings: findings, FindingCount: len(findings)},
		Check{ID: "mine/own", Verdict: judge.Fail, Summary: "expected no write"},
	)
	NewWithT(t).Expect(fullPage(report, history.New(), ledgertest.Reader(""))).To(And(
		ContainSubstring("<summary>it may do anything</summary>"), ContainSubstring("<b>LIST</b>"), ContainSubstring("<pre>expected no write</pre>"),
	))
}

func TestThePageGivesAFaultItsCommandAndAnExceptionItsReason(t *testing.T) {
	finding := rule.Finding{Check: "deep/kill", Message: "it never ends", Fault: "edit/kill/2", Fields: []string{"/status/<b>"}}
	report := failedBy([]rule.Finding{finding},
		Check{ID: "deep/kill", Verdict: judge.Fail, Findings: []rule.Finding{finding}, FindingCount: 1},
		Check{ID: "quiet/idle", Verdict: judge.Pass, Exceptions: []rule.Exception{{Key: "heartbeats", Entry: "/status/at every 5s", Reason: "liveness"}}},
	)
	report.Profile, report.Seed = "my.yaml", 7
	NewWithT(t).Expect(briefPage(report)).To(And(
		ContainSubstring("handsoff run -f my.yaml --only deep/kill --seed 7 --fault edit/kill/2"), ContainSubstring("status[&lt;b&gt;]"),
		ContainSubstring("heartbeats: /status/at every 5s (liveness)"),
	))
}

func TestDiffsEndWithTheirBudgetAndEachCauseGetsItsTurn(t *testing.T) {
	s, bulk := ledgertest.NewScript(t, "op"), strings.Repeat(strings.Repeat("x", 100)+"\n", 50)
	for i := range findingsKept {
		decoy := s.Copy(ledgertest.Created, ledger.Decoy, strings.Repeat("d", i+1))
		s.Annotate(decoy, bulk)
		s.Annotate(decoy, "")
	}
	last := s.Copy(ledgertest.Growth, ledger.Decoy, "final")
	s.Add(ledger.Entry{Response: &ledger.Response{
		Request: s.Send(ledger.Request{Verb: "update", Object: last, Body: "the other cause"}), Status: http.StatusBadRequest,
	}})
	text := pageText(t, s.Finish())
	NewWithT(t).Expect(text).To(And(ContainSubstring("are only in the ledger"), ContainSubstring("<pre>the other cause</pre>")))
	NewWithT(t).Expect(len(text)).To(BeNumerically("<", 2*shownBudget))
}

func TestABusyObjectKeepsItsFirstAndLastWrites(t *testing.T) {
	g, h := NewWithT(t), history.New()
	write := func(name string) {
		h.Add(ledger.Entry{Seq: h.Last.Seq + 1, Request: &ledger.Request{Write: true, Verb: "patch", Object: ledger.Ref{Resource: "pods", Name: name}}})
	}
	write("quiet")
	for range listedWrites + 10 {
		write("busy")
	}
	table := tabulateWrites(h, Report{})
	g.Expect(table.Unlisted).To(Equal(11))
	g.Expect(table.Objects[1].Writes).To(HaveLen(1))
	busy := table.Objects[0]
	g.Expect([]int{busy.Count, busy.Writes[0][0], busy.Writes[len(busy.Writes)-1][0]}).To(Equal([]int{listedWrites + 10, 2, h.Last.Seq}))
}

func TestTheBriefPageHasTheVerdictAndSaysWhatItLacks(t *testing.T) {
	h, err := history.Load(ledgertest.Reader(ledgertest.Format1(t)))
	NewWithT(t).Expect(err).To(Succeed())
	NewWithT(t).Expect(briefPage(New(h))).To(And(
		ContainSubstring("<title>FAIL: faulty"), ContainSubstring("adds label demo/in-use"), ContainSubstring("handsoff report DIR"),
		Not(ContainSubstring(`id="writes"`)),
	))
}

// FuzzPage changes one line of a ledger: what the reader lets through must not crash the rules or the page.
func FuzzPage(f *testing.F) {
	s := ledgertest.NewScript(f, "op")
	s.Annotate(s.Copy(ledgertest.Created, ledger.Decoy, "plain"), "a")
	control := s.Copy(ledgertest.Growth, ledger.Control, "control")
	for edit := range 3 {
		s.Step(ledger.SeriesEdit, control)
		s.Annotate(control, strings.Repeat("b", 20*edit))
	}
	s.Step(ledger.Measure, control)
	text, err := os.ReadFile(filepath.Join(s.Finish(), ledger.FileName))
	NewWithT(f).Expect(err).To(Succeed())
	lines := strings.SplitAfter(string(text), "\n")
	for i, line := range lines {
		f.Add(uint8(i), line)
	}
	f.Fuzz(func(t *testing.T, at uint8, line string) {
		i := int(at) % len(lines)
		text := strings.Join(lines[:i], "") + line + strings.Join(lines[i+1:], "")
		if h, err := history.Load(ledgertest.Reader(text)); err == nil {
			NewWithT(t).Expect(fullPage(New(h), h, ledgertest.Reader(text))).To(ContainSubstring("</html>"))
		}
	})
}
