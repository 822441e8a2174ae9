package report

import (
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
