package evidence

import (
	"fmt"
	"slices"

	"github.com/handsoff-e2e/handsoff/framework/internal/history"
	"github.com/handsoff-e2e/handsoff/framework/internal/ledger"
)

// Broken says why nothing more can be shown in this run: the operator exited or went around the recorder.
func Broken(h *history.History) string {
	if len(h.Bypasses) > 0 {
		first := h.Bypasses[0].Entry
		return fmt.Sprintf("the API server was reached around the recorder: %s %s, as %s", first.Verb, first.Path, first.User)
	}
	return Exited(h, h.Operator)
}

// Exited says how an operator or a neighbour ended of its own accord, if it did.
func Exited(h *history.History, operator string) string {
	for _, process := range h.Processes {
		if entry := process.Entry; entry.Operator == operator && entry.Event == ledger.Exited {
			if entry.LogTail == "" {
				return fmt.Sprintf("%s did not keep running (%s), and logged nothing", operator, entry.Detail)
			}
			return fmt.Sprintf("%s did not keep running (%s); its log ends:\n%s", operator, entry.Detail, entry.LogTail)
		}
	}
	return ""
}

// Unexplained names a change to a decoy's metadata that no known writer made.
func Unexplained(h *history.History) string {
	operatorManagers := map[string]bool{}
	for _, w := range h.Writes {
		operatorManagers[w.Manager] = operatorManagers[w.Manager] || w.Operator == h.Operator
	}
	byOther := func(manager string) bool { return !operatorManagers[manager] }

	for _, c := range h.Copies {
		if c.Role != ledger.Decoy {
			continue
		}
		for _, version := range c.Self.Versions {
			if slices.ContainsFunc(version.Changes, marksObject) && !version.Deleted && !c.Self.ByHarness(version) &&
				c.Self.Author(version) == nil && !slices.ContainsFunc(version.Managers, byOther) {
				return fmt.Sprintf("the metadata of the decoy %s %s changed, and no known writer changed it (ledger.jsonl:%d)",
					h.Kind(c.Object), c.Object.Path(), version.Seq)
			}
		}
	}
	return ""
}

// marksObject passes over removed finalizers, for which managedFields credits no one.
func marksObject(change ledger.Change) bool {
	return change.Path.Within("/metadata/labels") || change.Path.Within("/metadata/annotations") ||
		change.Path.Within("/metadata/finalizers") && change.Op == ledger.Add
}
