package judge

import (
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/handsoff-e2e/handsoff/internal/base/lists"
	"github.com/handsoff-e2e/handsoff/internal/judge/rule"
	"github.com/handsoff-e2e/handsoff/internal/judge/rules/scope"
	"github.com/handsoff-e2e/handsoff/internal/judge/rules/size"
	"github.com/handsoff-e2e/handsoff/internal/ledger"
	"github.com/handsoff-e2e/handsoff/internal/ledger/history"
)

// Endangers reports whether a write, if it came next, would be a finding against an object that the run did not make.
func Endangers(h *history.History, request ledger.Request) bool {
	run := rule.NewRun(h, families)
	return slices.ContainsFunc(h.Foresee(request), func(w *history.Write) bool {
		if h.MadeByRun(w.Target) {
			return false
		}
		absent := h.IsAbsent(w.Target)
		if absent {
			// It will get a 404, or make something. Only the child of another's object is then a danger.
			if !w.MayCreate() || len(w.Related) > 0 {
				return false
			}
			w.Verb = "create"
		}
		if !absent && slices.ContainsFunc(h.Ancestors(w.Target, w.Lineage), h.MadeByRun) {
			// Even where the write is no finding, the garbage collector would delete the object along with its new owner.
			return true
		}
		if h.Cluster.Shared && h.NamesForeignMatch(w.Target) {
			// The operator is not shown that match, so it may rightly take this for a child that is left over.
			return false
		}
		_, _, tooLarge := size.BodyLimit(h, w, w.Verb)
		return scope.Forbids(run, w) || tooLarge && !absent
	})
}

// marksLeft names what a ledger shows the operator to have changed of a shared cluster's own, which no cleanup can undo.
func marksLeft(run *rule.Run) []string {
	var changed []string
	for _, w := range run.Writes {
		if run.Cluster.Shared && !w.InFlight() && w.Response.OK() && !w.Object.IsEvent() && !w.Object.IsLease() &&
			w.Target.Name != "" && !run.MadeByRun(w.Target) && (w.Deletes() || len(w.Changes()) > 0) {
			changed = append(changed, run.ObjectOf(w.Target.Ref).String())
		}
	}
	changed = lists.SortedSet(changed)
	if len(changed) == 0 {
		return nil
	}
	return []string{fmt.Sprintf("the profile let the operator change %s of the cluster's own, which is not undone: %s",
		english.Plural(len(changed), "object", ""), strings.Join(lists.First(changed, rule.ItemsNamed), ", "))}
}
