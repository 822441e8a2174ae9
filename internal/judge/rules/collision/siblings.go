package collision

import (
	"fmt"
	"slices"

	"github.com/handsoff-e2e/handsoff/internal/judge/rule"
	"github.com/handsoff-e2e/handsoff/internal/ledger"
	"github.com/handsoff-e2e/handsoff/internal/ledger/history"
)

// takenFromSibling finds the children that a control lost to a later one in its namespace.
// To add the newcomer to a child that both use, or to tell the first about it, is none of that.
func takenFromSibling(run *rule.Run) []rule.Finding {
	found := run.NewCollector()
	for _, r := range residentsWithSiblings(run) {
		for _, w := range r.writes(run) {
			control, child := run.ObjectOf(r.Object), run.ObjectOf(w.Target.Ref)
			switch {
			case w.Part != "":
			case w.Deletes() && !r.isReplaced(run, w) && !r.happensAnyway(run, w):
				found.Add(w, rule.Finding{RestsOnTiming: true, Message: fmt.Sprintf("%s deleted %s, a child of %s, for another match in its namespace", run.Operator, child, control)})
			case !w.Deletes() && r.leadsBack(w.Found()) && !r.leadsBack(w.Stored()):
				found.AddChanges(w, rule.Finding{RestsOnTiming: true, Message: fmt.Sprintf(
					"%s took %s from %s, for another match in its namespace", run.Operator, child, control)})
			}
		}
	}
	return found.Findings()
}

func residentsWithSiblings(run *rule.Run) (residents []resident) {
	first := map[int]*history.Copy{}
	for _, c := range run.CopiesOf(siblingsID) {
		if c.Role == ledger.HinderedControl {
			residents = append(residents, resident{first[c.Watch], c})
		} else {
			first[c.Watch] = c
		}
	}
	return residents
}

// isReplaced reports whether a deletion is how the operator changes such a child: a pod, or one whose name tells its content.
func (r resident) isReplaced(run *rule.Run, deletion *history.Write) bool {
	return slices.ContainsFunc(run.OwnWrites(r.Writes), func(w *history.Write) bool {
		isSuccessor := w.Target != deletion.Target || w.Object.Is("pods")
		return w.Seq > r.newcomer.Seq && w.Created() && w.Object.GroupResource() == deletion.Object.GroupResource() && isSuccessor
	})
}

// leadsBack reports whether a version of a child is the resident's: by its owners, or if it has none by its name, labels or annotations.
func (r resident) leadsBack(version *history.Version) bool {
	if version == nil {
		return false
	}
	if len(version.Owners) == 0 {
		return slices.Contains(version.Tokens, r.Token)
	}
	return slices.ContainsFunc(version.Owners, func(owner ledger.Owner) bool { return owner.Name == r.Object.Name })
}
