package judgetest

import (
	"cmp"
	"slices"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/handsoff-e2e/handsoff/internal/base/lists"
	"github.com/handsoff-e2e/handsoff/internal/judge"
)

// Cases is a table of cases, by name.
type Cases map[string]Case

// Case is a ledger and its verdict. With only Steps, it expects a pass with no finding and no warning on any check.
type Case struct {
	Steps func(*Ledger)
	// Check is the one that the verdict is on, if that is not the table's.
	Check string
	// At most one of these is set. It names the verdict, and is a part of the check's summary.
	Passes, Warns, Fails, Skips, Inconclusive string
	// Fields, if given, are those that the finding or the warning lists.
	Fields []string
	// Also names the check of each further finding or warning.
	Also []string
}

// Run judges each case as a run of one check, to which its copies belong.
func Run(t *testing.T, check string, cases Cases) {
	t.Helper()
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			c.Check = cmp.Or(c.Check, check)
			l := New(slices.Compact([]string{check, c.Check})...)
			c.Steps(l)
			unfinished := judge.Judge(l.History)
			finished := l.Finish()

			g := NewWithT(t)
			c.verify(g, finished)
			g.Expect(Messages(unfinished)).To(Equal(Messages(finished)), "the findings before the end of the run")
		})
	}
}

func (c Case) verify(g Gomega, judgement judge.Judgement) {
	result := Result(judgement, c.Check)
	verdict, summary := c.expected()
	g.Expect(result.Verdict).To(Equal(verdict), "%s: %s\nfindings: %q", c.Check, result.Summary, Messages(judgement))
	g.Expect(result.Summary).To(ContainSubstring(summary))

	charged := c.Also
	if own := slices.Concat(result.Findings, result.Warnings); len(own) > 0 {
		charged = append([]string{c.Check}, c.Also...)
	}
	g.Expect(Charged(judgement)).To(ConsistOf(charged), "findings: %q", Messages(judgement))
	if c.Fields != nil {
		g.Expect(slices.Concat(result.Findings, result.Warnings)).To(ContainElement(HaveField("Fields", c.Fields)))
	}
	if verdict == judge.Pass && len(c.Also) == 0 {
		g.Expect(judgement.Verdict).To(Equal(judge.Pass), judgement.Reason)
	}
}

func (c Case) expected() (verdict judge.Verdict, summary string) {
	switch {
	case c.Fails != "":
		return judge.Fail, c.Fails
	case c.Warns != "":
		return judge.Warn, c.Warns
	case c.Skips != "":
		return judge.Skip, c.Skips
	case c.Inconclusive != "":
		return judge.Inconclusive, c.Inconclusive
	}
	return judge.Pass, c.Passes
}

// Result returns the verdict on one check. It is empty if the judgement has none.
func Result(judgement judge.Judgement, check string) judge.Result {
	result, _ := lists.Find(judgement.Checks, func(result judge.Result) bool { return result.ID == check })
	return result
}

// Charged names the check of each finding and each warning.
func Charged(judgement judge.Judgement) (checks []string) {
	for _, result := range judgement.Checks {
		for range len(result.Findings) + len(result.Warnings) {
			checks = append(checks, result.ID)
		}
	}
	return checks
}

// Messages lists the message of each finding and each warning.
func Messages(judgement judge.Judgement) (messages []string) {
	for _, result := range judgement.Checks {
		for _, finding := range slices.Concat(result.Findings, result.Warnings) {
			messages = append(messages, finding.Message)
		}
	}
	return messages
}
