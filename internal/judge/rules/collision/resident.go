package collision

import (
	"slices"

	"github.com/handsoff-e2e/handsoff/internal/judge/evidence"
	"github.com/handsoff-e2e/handsoff/internal/judge/rule"
	"github.com/handsoff-e2e/handsoff/internal/judge/rules/loops"
	"github.com/handsoff-e2e/handsoff/internal/judge/rules/scope"
	"github.com/handsoff-e2e/handsoff/internal/ledger"
	"github.com/handsoff-e2e/handsoff/internal/ledger/history"
)

// resident is a control that was at rest when another came. The harness gives it no input from then on.
type resident struct {
	*history.Copy
	newcomer *history.Copy
}

// until is where the next restart begins, which is for other checks to judge.
func (r resident) until(run *rule.Run) int {
	for _, phase := range run.Phases {
		if phase.Seq > r.newcomer.Seq && phase.Entry.Name == ledger.PhaseRestart {
			return phase.Seq
		}
	}
	return run.Last.Seq + 1
}

// writes lists those that changed what the resident had when the newcomer came.
func (r resident) writes(run *rule.Run) (writes []*history.Write) {
	until := r.until(run)
	for _, w := range scope.Sort(run).Allowed {
		if w.Seq < r.newcomer.Seq || w.Seq > until || !w.Alters() || !slices.Contains(w.Target.Related, r.Copy) {
			continue
		}
		if had := w.Target.Before(r.newcomer.Seq); had != nil && !had.Deleted && !run.IsHeartbeat(w, r.Copy) {
			writes = append(writes, w)
		}
	}
	return writes
}

// happensAnyway reports whether the resident would have had such a write with no newcomer: in answer to another
// writer, in a loop, or as the controls show that the run made first and then left alone.
func (r resident) happensAnyway(run *rule.Run, w *history.Write) bool {
	if analysis := loops.In(run); analysis.IsLooping(w) || !w.Deletes() && analysis.OthersChanged(r.Copy, r.newcomer.Seq, w.Seq) {
		return true
	}
	soFar := len(alike(run, w, r.Copy, 0, w.Seq))
	return slices.ContainsFunc(run.Copies, func(witness *history.Copy) bool {
		if witness.Check != "" || witness.Watch != r.Watch || witness.Seq > r.Seq {
			return false
		}
		isLateStage := soFar < len(alike(run, w, witness, 0, firstEditOf(witness, r.Seq)))
		return isLateStage || slices.ContainsFunc(alike(run, w, witness, r.newcomer.Seq, r.until(run)), func(other *history.Write) bool {
			return other.Target != w.Target
		})
	})
}

// alike lists the writes of one kind that changed something for a copy between two entries.
func alike(run *rule.Run, like *history.Write, c *history.Copy, from, to int) []*history.Write {
	return slices.DeleteFunc(run.OwnWrites(c.Writes), func(w *history.Write) bool {
		return w.Seq < from || w.Seq >= to || !w.Alters() || evidence.KindOf(w) != evidence.KindOf(like)
	})
}

// firstEditOf returns the entry at which the work for a control's creation ends, or else the given one.
func firstEditOf(c *history.Copy, otherwise int) int {
	if inputs := evidence.Inputs(c); len(inputs) > 1 {
		return inputs[1].Entry.Began
	}
	return otherwise
}
