package report

import (
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/handsoff-e2e/handsoff/internal/ledger/history"
	"github.com/handsoff-e2e/handsoff/internal/ledger/ledgertest"
)

func TestEachReportStartsWithWhatTheRunReached(t *testing.T) {
	const reached = "ConfigMap: accepted writes, with no wait for a working state; children: ConfigMap"
	g := NewWithT(t)
	h, err := history.Load(ledgertest.Reader(ledgertest.Format1(t)))
	g.Expect(err).To(Succeed())
	report := New(h)
	g.Expect(Console(report, "out")).To(HavePrefix("\nREACHED " + reached))
	g.Expect(briefPage(report)).To(ContainSubstring(reached))
	g.Expect(report.junit()).To(ContainSubstring("reached: " + reached))
	g.Expect(string(report.markdown())).To(And(
		HavePrefix("## handsoff: FAIL for faulty\n"), ContainSubstring("- **reached:** "+reached),
		ContainSubstring("### FAIL out of scope: patch of Namespace (label demo/in-use)\n\n```text\nscope/bystanders: "),
		ContainSubstring("| pass | size/growth | level over"),
	))
}

func TestTextStaysTextInMarkdown(t *testing.T) {
	g := NewWithT(t)
	g.Expect(inline("a|b\n# <img src=x> [l](http://www.x) `c` @you :smile: $1 *e* &amp; \x1b[31m\\")).To(
		Equal(`a\|b \# \<img src=x\> \[l\](http\://www\.x) ` + "\\`c\\`" + ` \@you \:smile: \$1 \*e\* \&amp; \\`))
	g.Expect(fenced("log\n````\n# heading")).To(Equal("`````text\nlog\n````\n# heading\n`````\n\n"))
	g.Expect(len(fenced(strings.Repeat("x", 1<<20)))).To(BeNumerically("<", 2*markdownBlock))
}
