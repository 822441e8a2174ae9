package resync

import (
	"slices"

	"github.com/handsoff-e2e/handsoff/internal/judge/evidence"
	"github.com/handsoff-e2e/handsoff/internal/judge/rule"
	"github.com/handsoff-e2e/handsoff/internal/judge/rules/loops"
	"github.com/handsoff-e2e/handsoff/internal/ledger"
	"github.com/handsoff-e2e/handsoff/internal/ledger/history"
	"github.com/handsoff-e2e/handsoff/internal/ledger/repetition"
)

// pass is a round in which a resync reached the operator.
type pass struct {
	// sent counts the objects.
	sent int
	// writes are those for which it had no other reason.
	writes []*history.Write
	// answered says that it wrote for the control at all, and so did reconcile.
	answered bool
}

// passesOver returns none for a control that another check resyncs in the middle of its situation.
func passesOver(run *rule.Run, c *history.Copy) (passes []pass) {
	for _, step := range c.Steps {
		round := run.RoundOf(step.Seq)
		var sent []*history.Object
		switch {
		case c.Check != unchangedID && c.Role != ledger.VariedControl:
		case step.Entry.Action == ledger.Resync:
			sent = sentIn(run, round, c)
		case step.Entry.Action == ledger.NewVersion && !evidence.CopiesVersion(c):
			sent = []*history.Object{c.Self}
		}
		if !slices.Contains(sent, c.Self) {
			continue
		}
		writes := slices.DeleteFunc(run.OwnWrites(c.Writes), func(w *history.Write) bool { return w.Seq <= step.Entry.Began || !round.Holds(w.Seq) })
		hasOtherReason := func(w *history.Write) bool { return isExcused(run, c, w) || run.OthersChanged(c, round.Began.Seq, w) }
		passes = append(passes, pass{sent: len(sent), answered: len(writes) > 0, writes: slices.DeleteFunc(writes, hasOtherReason)})
	}
	return passes
}

func sentIn(run *rule.Run, round *history.Round, c *history.Copy) (sent []*history.Object) {
	for _, view := range run.Views() {
		for _, resync := range view.Resyncs {
			for _, object := range resync.Entry {
				if round.Holds(resync.Seq) && slices.Contains(c.Members, object) && !slices.Contains(sent, object) {
					sent = append(sent, object)
				}
			}
		}
	}
	return sent
}

func isExcused(run *rule.Run, c *history.Copy, w *history.Write) bool {
	switch {
	case w.SoleCopy() != c, w.Object.IsLease(), !run.Observed(w), loops.In(run).IsLooping(w):
		return true
	case w.MovesOnlyTime():
		// Another copy may be why it reconciles, but is no reason to move a timestamp.
		return run.IsHeartbeat(w, c)
	case loops.In(run).HappensAnyway(w, c):
		return true
	case !w.Response.OK():
		return w.Response.Injected || w.Response.Ungranted
	case w.Object.IsEvent(), w.Alters():
		return false
	}
	// An apply leaves the comparison to the API server by design. A heartbeat in whole seconds may come twice in one.
	return w.Verb == "apply" || slices.ContainsFunc(w.Target.Writes, func(other *history.Write) bool {
		return repetition.KindOf(other) == repetition.KindOf(w) && other.Alters() && run.IsHeartbeat(other, c)
	})
}
