package loops

import (
	"slices"
	"time"

	"github.com/handsoff-e2e/handsoff/internal/judge/rule"
	"github.com/handsoff-e2e/handsoff/internal/ledger"
	"github.com/handsoff-e2e/handsoff/internal/ledger/history"
)

// For a window, a backlog, work in stages and a back-off behind a long queue all look like a loop. What sets
// them apart is that they end. So the run watches on until a loop has either ended or outlasted them all.

// subjectInProcess is a subject between one start of the operator and the next.
type subjectInProcess struct {
	subject
	process int
}

func (s *Sequence) subjectInProcess() subjectInProcess {
	return subjectInProcess{s.subject, s.writes[0].Process}
}

// lastSequences gives the last one of each subject in each process, which tells how its writes ended.
func lastSequences(sequences []*Sequence) map[subjectInProcess]*Sequence {
	last := map[subjectInProcess]*Sequence{}
	for _, s := range sequences {
		last[s.subjectInProcess()] = s
	}
	return last
}

// goesOn takes a sequence that looks like a loop, and the last one of its subject.
func (a *Analysis) goesOn(s, last *Sequence) bool {
	final, longestPause := last.last(), horizon(a.window(s))
	switch {
	case s.wasSlowed():
		// The harness itself ends a loop that needs slow replies.
		return true
	case isStoppedBy(a.run, final.Write, final.At+longestPause):
		return !final.hasBackedOff(a.window(s)) && wasWatched(a.run, s.copy) || a.isBeyondDoubt(s)
	}
	return isChangedBetween(s.copy, final.At, final.At+longestPause) && a.isBeyondDoubt(s)
}

// isStoppedBy reports whether the process that made a write, or the ledger, had ended by a time.
func isStoppedBy(run *rule.Run, w *history.Write, until time.Duration) bool {
	return run.Last.At <= until || slices.ContainsFunc(run.Processes, func(process history.Stamped[ledger.Process]) bool {
		return process.Entry.Operator == run.Operator && process.Seq > w.Process && process.At <= until
	})
}

func isChangedBetween(c *history.Copy, from, to time.Duration) bool {
	return c != nil && slices.ContainsFunc(c.Steps, func(step history.Stamped[ledger.Step]) bool {
		return step.Entry.Action.Sends() && step.At > from && step.At <= to
	})
}

// wasWatched is false for the controls that only show the operator alive after a window. No window need follow them.
func wasWatched(run *rule.Run, c *history.Copy) bool {
	idle, reached := run.Phase(ledger.PhaseIdle)
	return c == nil || c.Check != "" || !reached || c.Seq < idle.Seq
}

// isBeyondDoubt reports whether a loop has outlasted all that ends by itself.
func (a *Analysis) isBeyondDoubt(s *Sequence) bool {
	pace, first, last := a.run.Policy.Pace(watchOf(s.copy)), s.writes[0], s.last()
	switch {
	case last.hasBackedOff(pace.Window):
		return false
	case last.at-first.at >= pace.Timeout:
		return true
	case a.retries(s) > 0:
		return false
	case len(s.writes) > endlessFactor*a.WriteLimit(s):
		return true
	}
	inVain := rounds{window: pace.Window}
	for _, w := range s.writes {
		if w.outcome != progress {
			inVain.steadyWith(w.at)
		}
	}
	ownTime := last.at - first.at - waitedForReplies(a.run, first.Seq, last.Seq)
	return inVain.count >= futileRounds+max(hiddenRetries, s.queued) && ownTime >= busyWindows*pace.Window
}

// waitedForReplies is the time that the API server took over the operator's writes between two entries. On a slow machine that is most.
func waitedForReplies(run *rule.Run, from, to int) (waited time.Duration) {
	for _, w := range slices.Backward(run.Writes) {
		if w.Seq < from {
			break
		}
		if w.Seq < to && w.Operator == run.Operator && !w.InFlight() {
			waited += w.Answered.At - w.At
		}
	}
	return waited
}
