// Package quiet judges whether the operator's writes come to an end.
package quiet

import (
	"fmt"
	"slices"
	"time"

	"github.com/dustin/go-humanize/english"

	"github.com/handsoff-e2e/handsoff/internal/judge/rule"
	"github.com/handsoff-e2e/handsoff/internal/judge/rules/loops"
	"github.com/handsoff-e2e/handsoff/internal/ledger/policy"
)

// Family judges every write of the run, and not only those for its own controls.
var Family = rule.Family{
	Name:                   "quiet",
	NeedsDeletionsToFinish: true,
	Checks: []rule.Check{
		{ID: "quiet/idle", Rule: idleLoops, Pass: describeRest, Exceptions: heartbeats, Needs: rule.Rest, RestsOnTiming: true},
		{ID: "quiet/per-change", Rule: bursts, Pass: describeReactions, NotExercised: loops.EditsIgnored, RestsOnTiming: true},
		{
			ID: "quiet/slow-rounds", Rule: slowLoops, NotExercised: loops.SlowEditIgnored, RestsOnTiming: true,
			Pass: rule.Says("its writes stopped although replies took over a second"),
		},
	},
}

func idleLoops(run *rule.Run) []rule.Finding {
	found := loops.In(run)
	return slices.Concat(
		found.Findings(func(s *loops.Sequence) bool { return !s.IsEvents() && !found.NeedsSlowReplies(s) }),
		found.TimerWarnings(func(s *loops.Sequence) bool { return !s.IsEvents() }),
		found.LockWarnings(),
	)
}

func describeRest(run *rule.Run, _ rule.Evidence) string {
	return fmt.Sprintf("its writes stopped in %.1f s with no input", loops.LongestWithoutInput(run))
}

func heartbeats(p policy.Policy) (exceptions []rule.Exception) {
	for _, watch := range p.Watches {
		for _, heartbeat := range watch.Heartbeats {
			entry := fmt.Sprintf("%s every %s", heartbeat.Path, time.Duration(heartbeat.Every))
			exceptions = append(exceptions, rule.Exception{Key: "heartbeats", Entry: entry, Reason: heartbeat.Reason})
		}
	}
	return exceptions
}

func bursts(run *rule.Run) []rule.Finding {
	analysis, found := loops.In(run), run.NewCollector()
	for _, s := range analysis.Bursts {
		if analysis.IsPartOfLoop(s) {
			continue
		}
		writes, object := s.Writes(), analysis.ObjectOf(s)
		found.AddAll(writes, rule.Finding{Object: object, Fields: rule.FieldsOf(writes), Amount: s.WritesPerInput(), Message: fmt.Sprintf(
			"%s wrote %d times for one change, over limits.writesPerChange of %d, to %s", run.Operator, len(writes), analysis.WriteLimit(s), object)})
	}
	return found.Findings()
}

// MostPerChange counts the writes to one object for one change. It leaves out those that quiet/idle is charged with.
func MostPerChange(run *rule.Run) (most int) {
	analysis := loops.In(run)
	for _, s := range analysis.All {
		if !analysis.IsPartOfLoop(s) && s.ToOneObjectOfACopy() {
			most = max(most, len(s.Writes()))
		}
	}
	return most
}

func describeReactions(run *rule.Run, _ rule.Evidence) string {
	analysis, most, aside := loops.In(run), MostPerChange(run), ""
	if slices.ContainsFunc(analysis.All, analysis.IsPartOfLoop) {
		aside = ", its loop aside"
	}
	if most == 0 && aside == "" {
		return "it wrote to no control or child, and to no shared object more often than its inputs explain"
	}
	return "at most " + english.Plural(most, "write", "") + " to one object for one change" + aside
}

func slowLoops(run *rule.Run) []rule.Finding {
	analysis := loops.In(run)
	findings := analysis.Findings(func(s *loops.Sequence) bool { return !s.IsEvents() && analysis.NeedsSlowReplies(s) })
	for i := range findings {
		findings[i].Message = "once a round takes over a second, " + findings[i].Message
	}
	return findings
}
