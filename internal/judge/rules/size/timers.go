package size

import (
	"fmt"
	"slices"

	"github.com/handsoff-e2e/handsoff/internal/base/lists"
	"github.com/handsoff-e2e/handsoff/internal/judge/rule"
	"github.com/handsoff-e2e/handsoff/internal/ledger"
	"github.com/handsoff-e2e/handsoff/internal/ledger/growth"
	"github.com/handsoff-e2e/handsoff/internal/ledger/history"
)

func growthOverEditsAndTime(run *rule.Run) []rule.Finding {
	return append(GrowthOver(ledger.SeriesEdit)(run), growthOnTimers(run)...)
}

// growthOnTimers has a finding for each size that kept rising with no input.
func growthOnTimers(run *rule.Run) (findings []rule.Finding) {
	for _, c := range run.Copies {
		switch timed := growth.OverTimers(run.History, c); {
		case timed.HasNewChildren():
			findings = append(findings, pileOf(run, timed, c)...)
		case timed.Edits >= growth.Firings:
			findings = append(findings, measured{timed.Growth, c}.judge(run)...)
		}
	}
	return findings
}

// pileOf warns of children that a timer keeps adding, as they may be kept for longer than the run has lasted. Jobs and pods are work that was due.
func pileOf(run *rule.Run, timed growth.Timed, c *history.Copy) (findings []rule.Finding) {
	isWork := func(w *history.Write) bool { return w.Created() && (w.Object.Is("jobs.batch") || w.Object.Is("pods")) }
	if slices.ContainsFunc(timed.Stored.Writes, isWork) {
		return nil
	}
	for _, t := range timed.Trends {
		made := lists.Where(t.Writes, (*history.Write).Created)
		if t.Of == growth.Content && len(made) > growth.Stretch && !slices.ContainsFunc(t.Writes, (*history.Write).Deletes) {
			findings = append(findings, rule.Finding{Warning: true, Object: run.ObjectOf(c.Object), Message: fmt.Sprintf(
				"%s made %d %s on a timer and deleted none, for %s", run.Operator, len(made), made[0].Object.GroupResource(), run.ObjectOf(c.Object),
			)}.With(run, made))
		}
	}
	return findings
}
