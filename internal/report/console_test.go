package report

import (
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/handsoff-e2e/handsoff/internal/judge"
)

func TestTheConsoleShowsTheOperatorsLogOnce(t *testing.T) {
	var r Report
	r.Operator = "op"
	for _, id := range []string{"size/request", "size/growth"} {
		var check Check
		check.ID, check.Verdict, check.Summary = id, judge.Inconclusive, "not working\nits status: {}\nop's log ends:\nno licence"
		r.Checks = append(r.Checks, check)
	}
	g, text := NewWithT(t), Console(r, "out")
	g.Expect(strings.Count(text, "its status")).To(Equal(2))
	g.Expect(strings.Count(text, "no licence")).To(Equal(1))
}

func TestAPassFitsInTwelveLines(t *testing.T) {
	long := strings.Repeat("wörd ", 40) + "end"
	for notes, ends := range map[int]string{2: "end\n", 40: "--verbose and the reports have the rest\n"} {
		var r Report
		r.Operator, r.Verdict, r.Notes = "op", judge.Pass, slices.Repeat([]string{long}, notes)
		g, text := NewWithT(t), Console(r, "out")
		lines := slices.Collect(strings.Lines(text))
		g.Expect(len(lines)).To(BeNumerically("<=", 12))
		g.Expect(lines).To(HaveEach(MatchRegexp(`^.{0,140}\n$`)))
		g.Expect(text).To(ContainSubstring(ends + "\nhandsoff: PASS"))

		r.Verbose = true
		g.Expect(strings.Count(Console(r, "out"), long)).To(Equal(notes))
	}
}

func TestAPassKeepsALongPathWhole(t *testing.T) {
	command := "kubectl --kubeconfig " + strings.Repeat("/folder", 20)
	var r Report
	r.Verdict, r.Notes = judge.Pass, []string{command}
	NewWithT(t).Expect(Console(r, "out")).To(ContainSubstring(command))
}
