package rule

import (
	"slices"

	"github.com/handsoff-e2e/handsoff/internal/ledger"
	"github.com/handsoff-e2e/handsoff/internal/ledger/history"
	"github.com/handsoff-e2e/handsoff/internal/ledger/policy"
)

// This file says what a write went to, in terms that are the same in the next run.

// KindOfWrite takes every Event for a creation, as a client patches one that it has posted before.
func (r *Run) KindOfWrite(w *history.Write) policy.WriteKind {
	kind := policy.WriteKind{Verb: w.Verb, Kind: r.Kind(w.Target.Ref), Subresource: w.Subresource, Target: r.targetOf(w)}
	if w.PostsEvent() {
		kind.Verb, kind.Target = "create", ""
	}
	return kind
}

func (r *Run) targetOf(w *history.Write) policy.Target {
	switch {
	case w.Part == ledger.Self:
		return policy.OnSample
	case w.Part == ledger.Companion:
		return policy.OnCompanion
	case w.Part == ledger.Child, w.Part == ledger.Lookalike, w.Part == "" && (len(w.Related) > 0 || w.TargetCreator() == r.Operator):
		return policy.OnChild
	}
	return policy.OnOther
}

// roleOf takes a former match for a control in all but a write that is out of scope,
// since timing decides whether the last work for a control comes before or after it leaves the filter.
func (r *Run) roleOf(w *history.Write, isOutOfScope bool) policy.Role {
	started, _ := r.Phase(ledger.PhaseStart)
	isDecoy := func(c *history.Copy) bool {
		found := w.FoundCopy(c)
		return c.Role == ledger.Decoy && !found.IsMatch() && (found == nil || found.LeftFilter <= started.Seq)
	}
	switch copies := w.Serves(); {
	case slices.ContainsFunc(copies, isDecoy):
		return policy.OfDecoy
	case !isOutOfScope:
		return policy.OfControl
	case len(copies) > 0:
		return policy.OfFormerMatch
	}
	return policy.OfBystander
}
