// Package loops finds the writes that the operator makes with no reason. It has no check of its own: other families work from it.
package loops

import (
	"fmt"
	"net/http"
	"slices"
	"time"

	"github.com/handsoff-e2e/handsoff/internal/judge/evidence"
	"github.com/handsoff-e2e/handsoff/internal/judge/rule"
	"github.com/handsoff-e2e/handsoff/internal/ledger"
	"github.com/handsoff-e2e/handsoff/internal/ledger/history"
	"github.com/handsoff-e2e/handsoff/internal/ledger/repetition"
)

// Analysis sorts the operator's streaks of writes.
type Analysis struct {
	// Streaks has one for each object and round. Loops are those among them that do not end.
	Streaks, Loops []*repetition.Streak
	// Renewals may be those of a leader lock of no known shape.
	Renewals []*history.Write

	run *rule.Run
	// looping is what Loops repeat. anyway is what the run's own controls get with no step of theirs, as for another copy's sake.
	looping, anyway repetition.Kinds
}

// In analyses a run.
var In = rule.Once(func(run *rule.Run) *Analysis {
	a, tracker := &Analysis{run: run, looping: repetition.Kinds{}, anyway: repetition.Kinds{}}, repetition.NewTracker(run.History)
	from, to := actingOf(run)
	for _, w := range run.Results() {
		// rbac/refused answers for these, and for their retries.
		if w.Response.Ungranted && !run.Waived("rbac/refused") && !rule.Permits(run.Policy.Refusals, rule.AllowEntry(w)) {
			continue
		}
		s := tracker.Add(w)
		isUnasked := s != nil && s.Copy != nil && s.Copy.Check == "" && !s.Round.Starts && s.Round.StepsOn(s.Copy) == 0
		if isUnasked && from < w.Seq && w.Seq < to && !w.Object.IsEvent() && w.Alters() {
			a.anyway.Add(w)
		}
	}
	stuck := stuckSubjects(run)
	a.Streaks, a.Renewals = slices.DeleteFunc(tracker.Streaks, stuck), tracker.Renewals
	for _, s := range a.Streaks {
		if s.Endless && !WasSlowed(s) && a.goesOn(tracker.Latest(s.Subject)) {
			a.Loops = append(a.Loops, s)
			for _, w := range s.Repeated() {
				a.looping.Add(w.Write)
			}
		}
	}
	return a
})

// actingOf spans the last run of the scenarios, up to the restart.
// Before it the pauses were still being learnt, so a control's own later stages came after their rests.
func actingOf(run *rule.Run) (from, to int) {
	for _, phase := range run.Phases {
		switch phase.Entry.Name {
		case ledger.PhaseAct:
			from = phase.Seq
		case ledger.PhaseRestart:
			return from, phase.Seq
		}
	}
	return from, run.Last.Seq
}

// stuckSubjects picks the streaks for which a write was refused on account of its size. What led to that and follows from it is for size to judge.
func stuckSubjects(run *rule.Run) func(*repetition.Streak) bool {
	objects, copies := map[*history.Object]bool{}, map[*history.Copy]bool{}
	for _, w := range run.Answered() {
		c := w.SoleCopy()
		isInvalid := w.Response.Status == http.StatusUnprocessableEntity || w.Response.Status == http.StatusBadRequest
		if w.Response.TooLarge || isInvalid && c != nil && c.Role == ledger.LargeControl {
			objects[w.Target], copies[c] = true, c != nil
		}
	}
	return func(s *repetition.Streak) bool { return objects[s.Target] || copies[s.Copy] }
}

// goesOn takes a subject's last streak, and reports whether only the harness has ended its writes. A backlog ends by itself.
func (a *Analysis) goesOn(s *repetition.Streak) bool {
	last, horizon := s.Last(), repetition.Horizon(a.run.Policy.Pace(s.WatchIndex()).Window)
	isStop := func(process history.Stamped[ledger.Process]) bool {
		return process.Entry.Operator == a.run.Operator && process.Seq > last.Process && process.At <= last.At+horizon
	}
	isInput := func(step history.Stamped[ledger.Step]) bool {
		return step.Entry.Action.Sends() && (step.At-last.At).Abs() <= horizon
	}
	gotInput := func(c *history.Copy) bool { return slices.ContainsFunc(c.Steps, isInput) }
	wasEnded := a.run.Last.At <= last.At+horizon || slices.ContainsFunc(a.run.Processes, isStop) || slices.ContainsFunc(last.Concerns, gotInput)
	return wasEnded && !last.OnTimer
}

// WasSlowed reports whether a streak follows an edit after which the recorder held back replies.
func WasSlowed(s *repetition.Streak) bool {
	if s.Copy == nil {
		return false
	}
	slowed, found := s.Copy.Step(ledger.SlowEdit)
	return found && s.Round.Holds(slowed.Seq)
}

// IsLooping reports whether a write does nothing but what some loop repeats. Other rules leave those
// out, so that one fault is reported once. They judge every other write, or a known loop would hide a second fault.
func (a *Analysis) IsLooping(w *history.Write) bool { return a.looping.Covers(w) }

// HappensAnyway reports whether a control gets such a write with no step of its own: in a loop, as a heartbeat, or for another copy's sake.
func (a *Analysis) HappensAnyway(w *history.Write, c *history.Copy) bool {
	return a.IsLooping(w) || w.Alters() && (a.anyway.Covers(w) || a.run.IsHeartbeat(w, c))
}

// AnswersTo reports whether a watch's controls got one of the steps, and lists the first write for each in its round.
func AnswersTo(run *rule.Run, watch int, chosen func(ledger.Step) bool) (taken bool, answers []*history.Write) {
	for _, c := range run.Copies {
		for _, step := range c.Steps {
			if c.Watch != watch || c.Role != ledger.Control || !chosen(step.Entry) {
				continue
			}
			taken = true
			if w := evidence.Reaction(run.History, c, step.Entry.Began); w != nil && run.RoundOf(step.Seq).Holds(w.Seq) {
				answers = append(answers, w)
				break
			}
		}
	}
	return taken, answers
}

// EditsIgnored names the watches on which no edit of a control drew a write or an Event, so that there was nothing to count.
func EditsIgnored(run *rule.Run, _ string) (reasons []string) {
	for i, watch := range run.Policy.Watches {
		edited, answers := AnswersTo(run, i, func(step ledger.Step) bool { return step.Field != "" && step.Action != ledger.DownEdit })
		if edited && len(answers) == 0 && !watch.Passive {
			reasons = append(reasons, fmt.Sprintf("no edit of a %s drew a write; name a field that %s acts on with `change`", watch.Kind, run.Operator))
		}
	}
	return reasons
}

// DescribeRest words a pass by the longest time in which a loop of writes, or of Events, had the chance to show.
func DescribeRest(what string) func(*rule.Run, rule.Evidence) string {
	return func(run *rule.Run, _ rule.Evidence) string {
		var longest time.Duration
		for _, round := range run.Rounds {
			if round.Window {
				longest = max(longest, round.Ended.At-round.Began.At)
			}
		}
		return fmt.Sprintf("its %s stopped in %.1f s with no input", what, longest.Seconds())
	}
}
