package judge

import (
	"cmp"
	"slices"

	"github.com/handsoff-e2e/handsoff/internal/base/lists"
	"github.com/handsoff-e2e/handsoff/internal/judge/rule"
	"github.com/handsoff-e2e/handsoff/internal/ledger"
	"github.com/handsoff-e2e/handsoff/internal/ledger/history"
	"github.com/handsoff-e2e/handsoff/internal/ledger/policy"
)

// countWrites sorts the operator's accepted writes by kind. It is never nil.
func countWrites(run *rule.Run) []policy.WriteCount {
	counts, needsNoCheck := []policy.WriteCount{}, map[policy.WriteKind]bool{}
	for _, w := range run.Answered() {
		if !w.Response.OK() {
			continue
		}
		kind := run.KindOfWrite(w)
		i := slices.IndexFunc(counts, func(each policy.WriteCount) bool { return each.WriteKind == kind })
		if i < 0 {
			i, counts = len(counts), append(counts, policy.WriteCount{WriteKind: kind})
		}
		counts[i].Count++
		if c := w.SoleCopy(); c != nil && c.Check != "" && !needsNoCheck[kind] {
			counts[i].Checks = lists.AppendNew(counts[i].Checks, c.Check)
		} else {
			counts[i].Checks, needsNoCheck[kind] = nil, true
		}
	}
	slices.SortStableFunc(counts, func(a, b policy.WriteCount) int { return cmp.Compare(b.Count, a.Count) })
	return counts
}

// goneWrites lists the kinds of write that the baseline has and a finished run lacks. The operator may have stopped doing
// a part of its work, which breaks no rule. One that the baseline has only once may have been chance, and is left out.
func goneWrites(h *history.History, counts []policy.WriteCount) (gone []policy.WriteCount) {
	_, finished := h.Phase(ledger.PhaseJudge)
	if !finished {
		return nil
	}
	hasActed := func(check string) bool {
		return slices.ContainsFunc(h.Copies, func(c *history.Copy) bool { return c.Check == check })
	}
	for _, known := range h.Policy.Baseline.Writes {
		found := slices.ContainsFunc(counts, func(each policy.WriteCount) bool { return each.WriteKind == known.WriteKind })
		looked := len(known.Checks) == 0 || slices.ContainsFunc(known.Checks, hasActed)
		if looked && !found && known.Count > 1 {
			gone = append(gone, known)
		}
	}
	return gone
}

// goneCauses lists the baseline's causes that the run looked for and did not find.
func goneCauses(run *rule.Run, judgement Judgement) (gone []policy.KnownCause) {
	for _, known := range run.Policy.Baseline.Causes {
		// A write with no effect may be the repeat of any other, so it counts only for a cause that has nothing else.
		sought := slices.DeleteFunc(slices.Clone(known.Signatures), policy.Signature.ChangesNothing)
		if len(sought) == 0 {
			sought = known.Signatures
		}
		isKnown := func(s policy.Signature) bool {
			return slices.ContainsFunc(sought, func(each policy.Signature) bool { return each.IsSameWrite(s) && s.IsSameWrite(each) })
		}
		found := slices.ContainsFunc(judgement.Causes, func(cause Cause) bool { return slices.ContainsFunc(cause.Signatures, isKnown) })
		looked := slices.ContainsFunc(known.Checks, func(check string) bool { return hasLooked(run, judgement.Checks, check) })
		if looked && !found {
			gone = append(gone, known)
		}
	}
	return gone
}
