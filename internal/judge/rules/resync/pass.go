package resync

import (
	"math"
	"slices"

	"github.com/handsoff-e2e/handsoff/internal/judge/evidence"
	"github.com/handsoff-e2e/handsoff/internal/judge/rule"
	"github.com/handsoff-e2e/handsoff/internal/judge/rules/loops"
	"github.com/handsoff-e2e/handsoff/internal/judge/rules/rbac"
	"github.com/handsoff-e2e/handsoff/internal/judge/rules/scope"
	"github.com/handsoff-e2e/handsoff/internal/ledger"
	"github.com/handsoff-e2e/handsoff/internal/ledger/history"
)

// pass is a resync that reached the operator.
type pass struct {
	sent []*history.Object
	// writes are those for which it had no other reason.
	writes []*history.Write
	// answered says that it wrote for the control at all, and so did reconcile.
	answered bool
}

// passesOver returns none for another check's control, which is resynced in the middle of that check's situation.
func passesOver(run *rule.Run, c *history.Copy) (passes []pass) {
	if c.Check != unchangedID {
		return nil
	}
	for _, step := range c.Steps {
		began, end := step.Moment, endOfPass(run, c, step.Seq)
		var sent []*history.Object
		switch {
		case step.Entry.Action == ledger.Resync:
			sent = sentBetween(run, step.Seq, end, c)
		case step.Entry.Action == ledger.NewVersion && !evidence.CopiesVersion(c):
			// The operator may answer before the step is recorded.
			sent, began.Seq = []*history.Object{c.Self}, step.Entry.Began+1
		}
		if slices.Contains(sent, c.Self) {
			answered := slices.ContainsFunc(run.OwnWrites(c.Writes), func(w *history.Write) bool { return w.Seq >= began.Seq && w.Seq < end })
			passes = append(passes, pass{sent: sent, writes: unprompted(run, c, began, end), answered: answered})
		}
	}
	return passes
}

// endOfPass is the control's next input, or else the end of the check's action.
func endOfPass(run *rule.Run, c *history.Copy, began int) int {
	end := math.MaxInt
	note := func(seq int, ends bool) {
		if ends && seq > began {
			end = min(end, seq)
		}
	}
	for _, step := range c.Steps {
		note(step.Entry.Began+1, step.Entry.Action.Sends())
	}
	for _, held := range run.Evidence {
		note(held.Seq, held.Entry.Check == c.Check && held.Entry.Watch == c.Watch)
	}
	for _, phase := range run.Phases {
		note(phase.Seq, true)
	}
	return end
}

var resyncs = rule.Once(func(run *rule.Run) (all []history.Stamped[[]*history.Object]) {
	for _, view := range run.Views() {
		all = append(all, view.Resyncs...)
	}
	return all
})

func sentBetween(run *rule.Run, from, to int, c *history.Copy) (sent []*history.Object) {
	for _, resync := range resyncs(run) {
		for _, object := range resync.Entry {
			if resync.Seq > from && resync.Seq < to && slices.Contains(c.Members, object) && !slices.Contains(sent, object) {
				sent = append(sent, object)
			}
		}
	}
	return sent
}

// unprompted lists the writes for a control that only the resync explains.
//
// A later control follows each resync, to show that the operator is past it. If anything changed, a second one
// follows with no resync. What the operator changes again then, it changes for the sake of those controls.
func unprompted(run *rule.Run, c *history.Copy, began history.Moment, end int) (writes []*history.Write) {
	comparison, forOthers := comparisonAfter(c, began.Seq), evidence.WriteKinds{}
	for _, w := range scope.Sort(run).Allowed {
		switch {
		case w.Seq < began.Seq || w.Queued > 0 && w.RaisedAt() < began.At || w.Seq >= end || w.SoleCopy() != c:
		case w.Seq > comparison:
			forOthers[evidence.KindOf(w)] = forOthers[evidence.KindOf(w)] || isSubstantial(w)
		case !isExcused(run, c, w) && !loops.In(run).OthersChanged(c, began.Seq, w.Seq):
			writes = append(writes, w)
		}
	}
	return slices.DeleteFunc(writes, func(w *history.Write) bool { return forOthers[evidence.KindOf(w)] })
}

// comparisonAfter returns when the next one begins, which may be never.
func comparisonAfter(c *history.Copy, after int) int {
	for _, step := range c.Steps {
		if step.Entry.Action == ledger.Compare && step.Seq > after {
			return step.Seq
		}
	}
	return math.MaxInt
}

func isSubstantial(w *history.Write) bool {
	return w.Alters() && !w.Object.IsEvent() && (len(w.Changes()) == 0 || slices.ContainsFunc(w.Changes(), ledger.Change.Substantial))
}

func isExcused(run *rule.Run, c *history.Copy, w *history.Write) bool {
	switch {
	case w.Object.IsLease(), !run.Observed(w), loops.In(run).IsLooping(w):
		return true
	case !w.Response.OK():
		return w.Response.Injected || w.Response.Ungranted && rbac.Reports(run, w)
	case w.Object.IsEvent():
		return false
	case w.Alters():
		return run.IsHeartbeat(w, c)
	}
	// An apply leaves the comparison to the API server by design. A heartbeat in whole seconds may come twice in one.
	return w.Verb == "apply" || slices.ContainsFunc(w.Target.Writes, func(other *history.Write) bool {
		return evidence.KindOf(other) == evidence.KindOf(w) && other.Alters() && run.IsHeartbeat(other, c)
	})
}
