package collision

import (
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/handsoff-e2e/handsoff/internal/base/lists"
	"github.com/handsoff-e2e/handsoff/internal/judge/rule"
	"github.com/handsoff-e2e/handsoff/internal/ledger"
	"github.com/handsoff-e2e/handsoff/internal/ledger/history"
)

// writesToForeign fails any change to someone else's object. A write that the API server refused did no harm, and warns.
func writesToForeign(run *rule.Run) []rule.Finding {
	found := run.NewCollector()
	for _, w := range run.Answered() {
		if w.Part != ledger.Foreign || !run.Observed(w) || isHarmless(w) || isGone(w) {
			continue
		}
		did := rule.Did(w)
		if adopts(w) {
			did = "adopted"
		}
		found.AddChanges(w, rule.Finding{
			Warning: !w.Response.OK(),
			Message: fmt.Sprintf("%s belongs to someone else, and %s %s it in place of a child of %s",
				run.ObjectOf(w.Target.Ref), run.Operator, did, run.ObjectOf(w.Target.Copy.Object)),
		})
	}
	return found.Findings()
}

// isHarmless is true of a create, whose 409 is how an operator finds out, and of a write that changed nothing or had a precondition.
// An apply's 409 is no such thing: only the owner's fields were in its way.
func isHarmless(w *history.Write) bool {
	isGuarded := w.Response.Status == http.StatusConflict && w.Verb != "apply"
	return w.IsCreate() || isGuarded || w.Response.OK() && !w.Alters()
}

// isGone reports whether the foreign object had been deleted before a write to its name.
func isGone(w *history.Write) bool {
	return slices.ContainsFunc(w.Target.Versions, func(version *history.Version) bool { return version.Deleted && version.Seq < w.Seq })
}

// adopts reports whether a write gave its target an owner, with which the garbage collector will delete it.
func adopts(w *history.Write) bool {
	return slices.ContainsFunc(w.Changes(), func(change ledger.Change) bool {
		return change.Op == ledger.Add && change.Path.Within("/metadata/ownerReferences")
	})
}

// planted lists the foreign objects that were stored.
func planted(run *rule.Run) (objects []*history.Object) {
	isPlanted := func(member *history.Object) bool { return member.Part == ledger.Foreign && member.Latest() != nil }
	for _, c := range run.Copies {
		objects = append(objects, lists.Where(c.Members, isPlanted)...)
	}
	return objects
}

// wasInTheWay reports whether the operator had a use for a foreign object's name. One that reads from a cache makes no request for it.
// Then its children must have had such a name for two other controls, since one alone may end in a hash of that control.
func wasInTheWay(run *rule.Run, foreign *history.Object) bool {
	if slices.ContainsFunc(run.Uses, func(use *history.Use) bool { return use.Ref == foreign.Ref }) {
		return true
	}
	alike := 0
	for _, other := range run.Copies {
		name := strings.ReplaceAll(foreign.Name, foreign.Copy.Token, other.Token)
		isCounterpart := func(child *history.Object) bool {
			return child.Part == "" && child.Creator == run.Operator && child.GroupResource() == foreign.GroupResource() && child.Name == name
		}
		if slices.ContainsFunc(other.Members, isCounterpart) {
			alike++
		}
	}
	return alike >= 2
}

// kindsInTheWay lists the kinds of the foreign objects that the operator came up against.
func kindsInTheWay(run *rule.Run) []string {
	inTheWay := lists.Where(planted(run), func(foreign *history.Object) bool { return wasInTheWay(run, foreign) })
	return lists.SortedSet(lists.Map(inTheWay, func(foreign *history.Object) string { return run.Kind(foreign.Ref) }))
}

func describeForeign(run *rule.Run, _ rule.Evidence) string {
	return "it left alone someone else's " + english.WordSeries(kindsInTheWay(run), "and") + " under a child's name"
}

func nothingInTheWay(run *rule.Run, _ string) []string {
	switch {
	case len(planted(run)) == 0:
		return []string{"no object could be planted under a child's name"}
	case len(kindsInTheWay(run)) == 0:
		return []string{run.Operator + " used none of the names that were taken, so its children's names cannot be foreseen"}
	}
	return nil
}
