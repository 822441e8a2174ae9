package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/handsoff-e2e/handsoff/internal/base/lists"
	"github.com/handsoff-e2e/handsoff/internal/judge"
	"github.com/handsoff-e2e/handsoff/internal/ledger"
)

// This file picks what the reports show, so that they all agree.

var worstFirst = []judge.Verdict{judge.Fail, judge.Error, judge.Inconclusive, judge.Warn, judge.Pass, judge.Skip}

// VerdictCount is how many checks have a verdict.
type VerdictCount struct {
	Verdict judge.Verdict
	Count   int
}

// Tally counts the checks that were selected, or failed all the same.
func (r Report) Tally() (tally []VerdictCount) {
	for _, verdict := range worstFirst {
		hasIt := func(check Check) bool { return check.Verdict == verdict && check.Summary != ledger.NotSelected }
		if count := len(lists.Where(r.Checks, hasIt)); count > 0 {
			tally = append(tally, VerdictCount{verdict, count})
		}
	}
	return tally
}

func (r Report) describeTally() string {
	counts := lists.Map(r.Tally(), func(each VerdictCount) string { return fmt.Sprintf("%d %s", each.Count, each.Verdict) })
	return strings.Join(counts, ", ")
}

// Results lists the checks and then the steps, each with a summary that fits in a table.
func (r Report) Results() []Check {
	return lists.Map(slices.Concat(r.Checks, r.Chores), func(result Check) Check {
		if len(result.Findings) > 0 {
			result.Summary = result.Findings[0].Headline()
		}
		if result.Summary == r.Reason {
			// It may quote a log, and stands whole at the top.
			result.Summary, _, _ = strings.Cut(result.Summary, "\n")
		}
		return result
	})
}

// OwnFailures lists the checks whose own assertion failed. They have no finding, and so no cause.
func (r Report) OwnFailures() []Check {
	return lists.Where(r.Checks, func(check Check) bool { return check.Verdict == judge.Fail && len(check.Findings) == 0 })
}

func (r Report) idsOf(chosen func(Check) bool) []string {
	return lists.Map(lists.Where(r.Checks, chosen), func(check Check) string { return check.ID })
}

func (r Report) causesWith(verdict judge.Verdict) []judge.Cause {
	return lists.Where(r.Causes, func(cause judge.Cause) bool { return cause.Verdict == verdict && r.isShown(cause) })
}

// isShown leaves out a warning of checks that did not act. It may be no more than a sign of that, as with a grant that is not used.
func (r Report) isShown(cause judge.Cause) bool {
	acted := func(check Check) bool { return check.Verdict != judge.Skip && slices.Contains(cause.Checks, check.ID) }
	return slices.ContainsFunc(r.Checks, acted) || cause.Verdict == judge.Fail || cause.WouldFail()
}
