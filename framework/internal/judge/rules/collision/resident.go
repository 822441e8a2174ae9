package collision

import (
	"slices"

	"github.com/handsoff-e2e/handsoff/framework/internal/judge/evidence"
	"github.com/handsoff-e2e/handsoff/framework/internal/judge/rule"
	"github.com/handsoff-e2e/handsoff/framework/internal/judge/rules/loops"
	"github.com/handsoff-e2e/handsoff/framework/internal/judge/rules/scope"
	"github.com/handsoff-e2e/handsoff/framework/internal/ledger"
	"github.com/handsoff-e2e/handsoff/framework/internal/ledger/history"
)

// resident is a control that was at rest when another came. The harness gives it no input from then on.
type resident struct {
	*history.Copy
	newcomer *history.Copy
}

// writes lists those that changed what the resident had when the newcomer came, until the checks stopped acting.
// A restart and the passing of time are for other checks to judge.
func (r resident) writes(run *rule.Run) (writes []*history.Write) {
	until := run.Last.Seq + 1
	for _, phase := range slices.Backward(run.Phases) {
		if phase.Seq > r.newcomer.Seq && phase.Entry.Name == ledger.PhaseRestart {
			until = phase.Seq
		}
	}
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

// happensAnyway reports whether the resident would have had such a write with no newcomer: in answer to
// another writer, in a loop, or like the controls that the run made first and then left alone.
func (r resident) happensAnyway(run *rule.Run, w *history.Write) bool {
	if analysis := loops.In(run); analysis.IsLooping(w) || !w.Deletes() && analysis.OthersChanged(r.Copy, r.newcomer.Seq, w.Seq) {
		return true
	}
	return slices.ContainsFunc(run.Copies, func(witness *history.Copy) bool {
		return witness.Check == "" && witness.Seq < r.Seq && slices.ContainsFunc(run.OwnWrites(witness.Writes), func(other *history.Write) bool {
			return other.Seq > r.newcomer.Seq && other.Alters() && other.Target != w.Target &&
				evidence.KindOf(other) == evidence.KindOf(w) && other.Process == w.Process
		})
	})
}
