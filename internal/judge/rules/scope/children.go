package scope

import (
	"slices"

	"github.com/handsoff-e2e/handsoff/internal/base/lists"
	"github.com/handsoff-e2e/handsoff/internal/judge/rule"
	"github.com/handsoff-e2e/handsoff/internal/ledger"
	"github.com/handsoff-e2e/handsoff/internal/ledger/history"
)

// tidiesUp reports whether a write does nothing but take the operator's own content off a child.
func (s scope) tidiesUp(w *history.Write) bool {
	switch {
	case w.Deletes():
		return true
	case w.Created():
		// An empty apply that comes just after the child has gone makes it again.
		return s.isEmptyApply(w) && slices.ContainsFunc(w.Target.Writes, func(later *history.Write) bool {
			return later.Seq > w.Seq && later.Operator == w.Operator && later.Deletes()
		})
	}
	return (w.OnlyRemoves || s.isEmptyApply(w)) && lists.All(w.Changes(), func(change ledger.Change) bool {
		return change.Op == ledger.Remove && !ledger.IsHarnessMark(string(change.Path))
	})
}

// isEmptyApply reports whether an apply lacks the content that the operator gives such a child. A ServiceAccount never has any.
func (s scope) isEmptyApply(w *history.Write) bool {
	return w.OnlyMetadata && slices.ContainsFunc(s.Writes, func(other *history.Write) bool {
		return other.Operator == w.Operator && other.Verb == "apply" && !other.OnlyMetadata && other.Subresource == w.Subresource &&
			other.Object.GroupResource() == w.Object.GroupResource()
	})
}

// noChildWatched requires a planted child whose events the operator asked for.
func noChildWatched(run *rule.Run, id string) []string {
	for _, c := range run.CopiesOf(id) {
		for _, member := range c.Members {
			planted := member.Part == ledger.Child || member.Part == ledger.Lookalike
			if planted && slices.ContainsFunc(run.Uses, func(use *history.Use) bool {
				return use.GroupResource() == member.GroupResource() && (use.Verb == "watch" || use.Verb == "list") && use.Granted > 0
			}) {
				return nil
			}
		}
	}
	return []string{run.Operator + " watches no kind of which a child could be planted"}
}
