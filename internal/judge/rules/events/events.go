// Package events judges whether the operator posts Events for what happens, and not for each pass.
package events

import (
	"fmt"

	"github.com/dustin/go-humanize/english"

	"github.com/handsoff-e2e/handsoff/internal/base/lists"
	"github.com/handsoff-e2e/handsoff/internal/judge/rule"
	"github.com/handsoff-e2e/handsoff/internal/judge/rules/loops"
	"github.com/handsoff-e2e/handsoff/internal/ledger/history"
)

// Family judges every Event of the run.
var Family = rule.Family{
	Name:                   "events",
	NeedsDeletionsToFinish: true,
	Checks: []rule.Check{
		{ID: "events/idle", Rule: idleEvents, Pass: loops.DescribeRest("Events"), NeedsRounds: true},
		{ID: "events/per-change", Rule: floodFindings, Pass: describeCount, NotExercised: loops.EditsIgnored, NeedsRounds: true},
	},
}

func idleEvents(run *rule.Run) []rule.Finding { return loops.In(run).Endless(true) }

func describeCount(run *rule.Run, _ rule.Evidence) string {
	events := lists.Where(run.Answered(), func(w *history.Write) bool { return w.Object.IsEvent() })
	return english.Plural(len(events), "Event", "") + " in the whole run"
}

func floodFindings(run *rule.Run) []rule.Finding {
	found := run.NewCollector()
	for _, answer := range loops.In(run).Answers(true) {
		if answer.Exceeds {
			found.AddAll(answer.Own, rule.Finding{Object: answer.Object, Amount: len(answer.Own), RestsOnTiming: true, Message: fmt.Sprintf(
				"%s posted %d Events%s for one change, over limits.eventsPerChange of %d, about %s",
				run.Operator, len(answer.Own), loops.ReasonsOf(answer.Own), answer.Limit, answer.Object)})
		}
	}
	return found.Findings()
}
