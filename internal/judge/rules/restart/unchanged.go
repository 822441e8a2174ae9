package restart

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"

	"github.com/handsoff-e2e/handsoff/internal/base/lists"
	"github.com/handsoff-e2e/handsoff/internal/judge/rule"
	"github.com/handsoff-e2e/handsoff/internal/judge/rules/loops"
	"github.com/handsoff-e2e/handsoff/internal/judge/rules/size"
	"github.com/handsoff-e2e/handsoff/internal/ledger"
	"github.com/handsoff-e2e/handsoff/internal/ledger/history"
)

// refusalsID is the check for an operator that does not try again. It injects the refusals that here came by themselves.
const refusalsID = "deep/refusals"

// restart is the run's own, with the windows before and after it.
type restart struct {
	// Moment is when the new process started.
	history.Moment
	before, after *history.Round
}

func restartOf(run *rule.Run) (r restart, found bool) {
	phase, restarted := run.Phase(ledger.PhaseRestart)
	started, isUp := lists.Find(run.Processes, func(process history.Stamped[ledger.Process]) bool {
		return process.Seq > phase.Seq && process.Entry.Operator == run.Operator && process.Entry.Event == ledger.Started
	})
	if !restarted || !isUp {
		return r, false
	}
	r.Moment = started.Moment
	for _, round := range run.Rounds {
		if round.Window && round.Ended.Seq < r.Seq {
			r.before = round
		} else if round.Window || round == run.OpenRound() {
			r.after = cmp.Or(r.after, round)
		}
	}
	return r, r.before != nil
}

// leftAlone reports whether a control has had no step from the window before the restart up to an entry.
// One that was deleted or has left the filter does not count, as a restart may finish the tidying up.
func (r restart) leftAlone(c *history.Copy, until int) bool {
	hasLeft := slices.ContainsFunc(c.Steps, func(step history.Stamped[ledger.Step]) bool {
		return step.Entry.Began < until && (step.Entry.Action == ledger.Delete || step.Entry.Action == ledger.Unmatch)
	})
	return c.Role != ledger.Decoy && !hasLeft && max(c.Seq, c.LastInputBefore(until).Seq) < r.before.Began.Seq
}

// changesAtRestart finds what the new process changed for a control that was at rest.
func changesAtRestart(run *rule.Run) []rule.Finding {
	found, lost := run.NewCollector(), map[*history.Copy]bool{}
	r, restarted := restartOf(run)
	for _, w := range run.Results() {
		c := w.SoleCopy()
		if !restarted || c == nil || lost[c] || !r.isOnlyCause(run, c, w) {
			continue
		}
		object, fields := run.ObjectOf(w.Target.Ref), rule.FieldsOf(w)
		if refused := r.lastRefused(run, w); refused != nil && !run.Waived(unchangedID) {
			// What else the restart changes for that control follows from this. One that was still trying in the window has lost nothing.
			if lost[c] = true; refused.Seq > r.before.Began.Seq {
				continue
			}
			found.AddAll([]*history.Write{refused, w}, rule.Finding{Check: refusalsID, Object: object, Fields: fields, Message: fmt.Sprintf(
				"%s lost a change: its %s of %s got a %d and was not tried again, so that stayed stale until a restart %.0f s later",
				run.Operator, refused.Verb, object, refused.Response.Status, (w.At - refused.At).Seconds())})
			continue
		}
		did := "changed"
		if w.Created() || w.Deletes() {
			did = rule.Did(w)
		}
		found.Add(w, rule.Finding{Fields: fields, Message: fmt.Sprintf("after a restart with no change, %s %s %s", run.Operator, did, object)})
	}
	return found.Findings()
}

// isOnlyCause reports whether a write for a copy is a change that nothing but the restart can have caused.
func (r restart) isOnlyCause(run *rule.Run, c *history.Copy, w *history.Write) bool {
	isInTime := w.Process == r.Seq && (w.Seq < r.after.Began.Seq || r.after.Holds(w.Seq))
	if !isInTime || !w.Alters() || w.Object.IsEvent() || w.Object.IsLease() || !r.leftAlone(c, w.Seq) {
		return false
	}
	// A control that cannot reach its working state is still waiting, and its status may say at any time that the wait is over.
	endsWait := run.Policy.Watches[c.Watch].Unreachable != "" && len(w.Changes()) > 0 && w.ChangesOnly("/status")
	// Where size has found growth, more of it at a restart is no new fault.
	return !endsWait && !loops.In(run).HappensAnyway(w, c) && !size.Explains(run, w) && !run.OthersChanged(c, r.before.Began.Seq, w)
}

// lastRefused returns the refused write that one after the restart makes up for, or nil.
func (r restart) lastRefused(run *rule.Run, repair *history.Write) *history.Write {
	// A status write does not make up for one to the object, nor the other way round.
	earlier := slices.DeleteFunc(run.OwnWrites(repair.Target.Writes), func(w *history.Write) bool {
		return w.Seq > r.Seq || w.Subresource != repair.Subresource
	})
	if len(earlier) == 0 {
		return nil
	}
	last, input := earlier[len(earlier)-1], repair.SoleCopy().LastInputBefore(r.Seq)
	// To a create, a 409 says that the object is there. One that follows a write which got through is an echo from a stale cache.
	status := last.Response.Status
	callsForRetry := status == http.StatusConflict && last.Verb != "create" || status == http.StatusTooManyRequests || status >= http.StatusInternalServerError
	if !callsForRetry || slices.ContainsFunc(earlier, func(w *history.Write) bool { return w.Seq > input.Entry.Began && w.Alters() }) {
		return nil
	}
	return last
}

func nothingAtRest(run *rule.Run, _ string) []string {
	if r, restarted := restartOf(run); restarted && slices.ContainsFunc(run.Copies, func(c *history.Copy) bool { return r.leftAlone(c, r.Seq) }) {
		return nil
	}
	return []string{"no control was at rest when " + run.Operator + " was restarted"}
}
