package collision

import (
	"slices"

	"github.com/handsoff-e2e/handsoff/internal/judge/rule"
	"github.com/handsoff-e2e/handsoff/internal/judge/rules/loops"
	"github.com/handsoff-e2e/handsoff/internal/ledger/history"
)

// resident is a control that was at rest when another came. The harness gives it no input from then on.
type resident struct {
	*history.Copy
	newcomer *history.Copy
}

// writes lists those that changed what the resident had when the newcomer came, up to its own removal.
func (r resident) writes(run *rule.Run) (writes []*history.Write) {
	for _, w := range run.Results() {
		if w.Seq < r.newcomer.Seq || !w.Alters() || !slices.Contains(w.Target.Related, r.Copy) || r.LastInputBefore(w.Seq).Seq > r.newcomer.Seq {
			continue
		}
		if had := w.Target.Before(r.newcomer.Seq); had != nil && !had.Deleted && !run.IsHeartbeat(w, r.Copy) {
			writes = append(writes, w)
		}
	}
	return writes
}

// happensAnyway reports whether the resident would have had such a write with no newcomer. No other writer is a reason to delete.
func (r resident) happensAnyway(run *rule.Run, w *history.Write) bool {
	return loops.In(run).HappensAnyway(w, r.Copy) || !w.Deletes() && run.OthersChanged(r.Copy, r.newcomer.Seq, w)
}
