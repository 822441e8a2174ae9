// Package quiet judges whether the operator's writes come to an end.
package quiet

import (
	"fmt"
	"slices"
	"time"

	"github.com/dustin/go-humanize/english"

	"github.com/handsoff-e2e/handsoff/internal/base/lists"
	"github.com/handsoff-e2e/handsoff/internal/judge/rule"
	"github.com/handsoff-e2e/handsoff/internal/judge/rules/loops"
	"github.com/handsoff-e2e/handsoff/internal/ledger"
	"github.com/handsoff-e2e/handsoff/internal/ledger/history"
	"github.com/handsoff-e2e/handsoff/internal/ledger/policy"
	"github.com/handsoff-e2e/handsoff/internal/ledger/repetition"
)

// Family judges every write of the run, and not only those for its own controls.
var Family = rule.Family{
	Name:                   "quiet",
	NeedsDeletionsToFinish: true,
	Checks: []rule.Check{
		{ID: "quiet/idle", Rule: idleLoops, Pass: loops.DescribeRest("writes"), Exceptions: heartbeats, NeedsRounds: true},
		{ID: "quiet/per-change", Rule: bursts, Pass: describeReactions, NotExercised: loops.EditsIgnored, NeedsRounds: true},
		{
			ID: "quiet/slow-rounds", Rule: slowLoops, NotExercised: slowEditIgnored, NeedsRounds: true,
			Pass: rule.Says("its writes stopped although replies took over a second"),
		},
	},
}

func idleLoops(run *rule.Run) []rule.Finding {
	return slices.Concat(loops.In(run).Endless(false), spinning(run), lockWarnings(run))
}

// spinning is for an operator that has nothing to show for its work. One that writes has a loop, or is getting somewhere.
func spinning(run *rule.Run) []rule.Finding {
	for _, round := range run.Rounds {
		isInRound := func(w *history.Write) bool { return round.Holds(w.Seq) && !w.Object.IsLease() }
		enough := repetition.SpinWindows * run.Policy.Pace(policy.NoWatch).Window
		if round.Window && round.Awake >= enough && !slices.ContainsFunc(run.Answered(), isInRound) {
			finding := rule.Finding{Object: rule.Object{Kind: "process", Name: run.Operator}, Message: fmt.Sprintf(
				"%s spins: it worked for %.0f s without once going to sleep, and wrote nothing in a window with no input", run.Operator, round.Awake.Seconds())}
			return []rule.Finding{finding.At(round.Ended.Seq).Stating(policy.Signature{Detail: "spins"})}
		}
	}
	return nil
}

// lockWarnings has one for each object that the operator keeps renewing, and that may be a leader lock.
func lockWarnings(run *rule.Run) []rule.Finding {
	const renewals = 3
	found := run.NewCollector()
	for _, w := range loops.In(run).Renewals {
		found.AddChanges(w, rule.Finding{Warning: true, Message: fmt.Sprintf(
			"%s keeps renewing a time in %s, which is taken for a leader lock; if it is one, declare %s under `heartbeats`",
			run.Operator, run.ObjectOf(w.Target.Ref), w.Changes()[0].Path)})
	}
	return slices.DeleteFunc(found.Findings(), func(finding rule.Finding) bool { return finding.Writes < renewals })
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
	found := run.NewCollector()
	for _, answer := range loops.In(run).Answers(false) {
		if answer.Exceeds {
			found.AddAll(answer.Own, rule.Finding{
				Object: answer.Object, Fields: rule.FieldsOf(answer.Own...), Amount: answer.PerStep, RestsOnTiming: true,
				Message: fmt.Sprintf("%s wrote %d times for one change, over limits.writesPerChange of %d, to %s",
					run.Operator, len(answer.Own), answer.Limit, answer.Object),
			})
		}
	}
	return found.Findings()
}

// MostPerChange counts the writes to one object of a copy in one round, loops aside.
func MostPerChange(run *rule.Run) (most int) {
	for _, answer := range loops.In(run).Answers(false) {
		if answer.Copy != nil && run.HasRounds() {
			most = max(most, len(answer.Own))
		}
	}
	return most
}

func describeReactions(run *rule.Run, _ rule.Evidence) string {
	most, aside := MostPerChange(run), ""
	if len(loops.In(run).Loops) > 0 {
		aside = ", its loop aside"
	}
	if most == 0 && aside == "" {
		return "it wrote to no control or child, and to no shared object more often than its inputs explain"
	}
	return "at most " + english.Plural(most, "write", "") + " to one object for one change" + aside
}

// slowLoops end when the recorder stops holding replies back, so a few writes must do.
func slowLoops(run *rule.Run) []rule.Finding {
	analysis := loops.In(run)
	movesTime := func(w repetition.Write) bool { return w.Outcome == repetition.TimeOnly && !analysis.IsLooping(w.Write) }
	slow := lists.Where(analysis.Streaks, func(s *repetition.Streak) bool {
		return loops.WasSlowed(s) && len(lists.Where(s.Tail(), movesTime)) >= repetition.SlowLoopWrites
	})
	return analysis.Findings(slow, "once a round takes over a second, ")
}

// slowEditIgnored names the watches on which there was no reply to hold back. The recorder holds only those that name the control.
func slowEditIgnored(run *rule.Run, _ string) (reasons []string) {
	for i, watch := range run.Policy.Watches {
		edited, answers := loops.AnswersTo(run, i, func(step ledger.Step) bool { return step.Action == ledger.SlowEdit })
		if edited && !slices.ContainsFunc(answers, func(w *history.Write) bool { return len(w.Concerns) > 0 }) {
			reasons = append(reasons, fmt.Sprintf("%s wrote nothing for the %s after its edit, so no reply was held back", run.Operator, watch.Kind))
		}
	}
	return reasons
}
