// Package upgrade judges whether the operator takes over from its earlier release without harm.
package upgrade

import (
	"fmt"
	"slices"

	"github.com/dustin/go-humanize/english"

	"github.com/handsoff-e2e/handsoff/internal/judge/evidence"
	"github.com/handsoff-e2e/handsoff/internal/judge/rule"
	"github.com/handsoff-e2e/handsoff/internal/ledger"
	"github.com/handsoff-e2e/handsoff/internal/ledger/history"
)

// The checks for which the runner has the earlier release make objects.
const (
	DecoysID    = "upgrade/decoys"
	WorkloadsID = "upgrade/workloads"
)

const situation = "after the upgrade"

// Family has one rule of its own. That of scope charges a write to a decoy to the check that made it.
var Family = rule.Family{
	Name:      "upgrade",
	AddedInV2: true,
	Checks: []rule.Check{
		{ID: DecoysID, Needs: rule.EarlierRelease, Situation: situation},
		{ID: WorkloadsID, Needs: rule.EarlierRelease, Situation: situation, Rule: rolledWorkloads, Pass: describeTakeOver, NotExercised: nothingShown},
	},
}

// inherited lists the controls that the earlier release has handed over for WorkloadsID.
var inherited = rule.Once(func(run *rule.Run) []*history.Copy {
	return slices.DeleteFunc(slices.Clone(run.Copies), func(c *history.Copy) bool {
		_, handedOver := c.Step(ledger.HandOver)
		return !handedOver || c.Check != WorkloadsID
	})
})

func describeTakeOver(run *rule.Run, _ rule.Evidence) string {
	workloads := map[*history.Object]bool{}
	runsPods := func(owner *history.Object) bool { return isWorkload(run.History, owner) }
	for _, c := range inherited(run) {
		for _, object := range Workloads(run.History, c) {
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
