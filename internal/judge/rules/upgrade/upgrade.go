// Package upgrade judges whether the operator takes over from its earlier release without harm.
package upgrade

import (
	"fmt"
	"slices"

	"github.com/dustin/go-humanize/english"

	"github.com/handsoff-e2e/handsoff/internal/base/lists"
	"github.com/handsoff-e2e/handsoff/internal/judge/evidence"
	"github.com/handsoff-e2e/handsoff/internal/judge/rule"
	"github.com/handsoff-e2e/handsoff/internal/ledger"
	"github.com/handsoff-e2e/handsoff/internal/ledger/history"
)

const (
	decoysID    = "upgrade/decoys"
	workloadsID = "upgrade/workloads"
)

const situation = "after the upgrade"

// Family has one rule of its own. That of scope charges a write to a decoy to the check that made it.
var Family = rule.Family{
	Name: "upgrade",
	Checks: []rule.Check{
		{ID: decoysID, Situation: situation},
		{ID: workloadsID, Situation: situation, Rule: rolledWorkloads, Pass: describeTakeOver, NotExercised: nothingShown},
	},
}

// inherited lists the controls that the earlier release has handed over for workloadsID.
var inherited = rule.Once(func(run *rule.Run) []*history.Copy {
	return lists.Where(run.CopiesOf(workloadsID), func(c *history.Copy) bool {
		_, handedOver := c.Step(ledger.HandOver)
		return handedOver
	})
})

func describeTakeOver(run *rule.Run, _ rule.Evidence) string {
	workloads := map[*history.Object]bool{}
	runsPods := func(owner *history.Object) bool { return evidence.IsWorkload(run.History, owner) }
	for _, c := range inherited(run) {
		for _, object := range evidence.Workloads(run.History, c) {
			// A workload's own pods are not counted beside it.
			if !slices.ContainsFunc(run.Ancestors(object, ledger.Lineage{}), runsPods) {
				workloads[object] = true
			}
		}
	}
	return fmt.Sprintf("it took over %s from %s, and rolled none", english.Plural(len(workloads), "workload", ""), run.EarlierRelease)
}

func nothingShown(run *rule.Run, _ string) []string {
	wroteFor := func(c *history.Copy) bool { return evidence.Reaction(run.History, c, c.Seq) != nil }
	if !slices.ContainsFunc(inherited(run), wroteFor) {
		return []string{run.Operator + " wrote nothing for the controls that it inherited, even after an edit"}
	}
	if len(sortRolls(run).atAnyStart) > 0 {
		return []string{run.Operator + " rolls the same workloads after a plain restart, which hides what the upgrade does"}
	}
	return nil
}
