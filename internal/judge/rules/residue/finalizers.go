package residue

import (
	"slices"

	"github.com/handsoff-e2e/handsoff/internal/judge/evidence"
	"github.com/handsoff-e2e/handsoff/internal/ledger"
	"github.com/handsoff-e2e/handsoff/internal/ledger/history"
)

// finalizers says who has set or removed each, anywhere in the run.
type finalizers struct {
	*history.History
	keepers map[string]string
}

func finalizersOf(h *history.History) finalizers {
	f := finalizers{h, map[string]string{}}
	for _, w := range h.Writes {
		var names []string
		if stored := w.Stored(); stored != nil && w.Created() {
			names = slices.Clone(stored.Finalizers)
		}
		for _, change := range w.Changes() {
			if change.Path.Within("/metadata/finalizers") {
				names = append(names, change.Path.Keys()[2])
			}
		}
		for _, name := range names {
			if f.keepers[name] == "" {
				f.keepers[name] = w.Operator
			}
		}
	}
	return f
}

// holding returns the operator's finalizers that keep a version from going. While the harness
// holds it too there are none, as an operator may rightly wait for the others.
func (f finalizers) holding(version *history.Version) []string {
	if version == nil || version.Deleted || !version.Deleting || slices.ContainsFunc(version.Finalizers, ledger.IsHarnessMark) {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(version.Finalizers), func(name string) bool { return !f.isOperators(name) })
}

func (f finalizers) isOperators(name string) bool {
	if ledger.IsNoOperatorsFinalizer(name) {
		return false
	}
	// What its webhook adds passes no recorder.
	return f.keepers[name] == f.Operator || f.keepers[name] == "" && len(evidence.Webhooks(f.History, evidence.Mutating)) > 0
}
