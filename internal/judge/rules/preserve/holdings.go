package preserve

import (
	"slices"
	"strings"

	"github.com/handsoff-e2e/handsoff/internal/base/pointer"
	"github.com/handsoff-e2e/handsoff/internal/judge/rule"
	"github.com/handsoff-e2e/handsoff/internal/ledger"
	"github.com/handsoff-e2e/handsoff/internal/ledger/history"
)

// harnessWriter is how a message names the harness where it plays another controller.
const harnessWriter = "another writer"

// holdings says who last set each field of one object, as far as that is known.
type holdings map[pointer.Pointer]holding

type holding struct {
	// writer is empty for the operator.
	writer string
	// planted says that the operator cannot have a use for the field.
	planted bool
	// interposed is the step that set it ahead of one of the operator's writes, if one did.
	interposed *ledger.Step
}

// loss is a field that a write took from another writer.
type loss struct {
	ledger.Change
	holding
}

// credit takes a version that is not the operator's.
func (all holdings) credit(run *rule.Run, object *history.Object, version *history.Version) {
	author := object.Author(version)
	step, byHarness := object.StepThatMade(version)
	for _, change := range version.Changes {
		planted := slices.ContainsFunc(step.Planted, change.Path.Within)
		switch {
		case author != nil && author.Operator == run.EarlierRelease:
			all[change.Path] = holding{}
		case change.Op == ledger.Remove:
			delete(all, change.Path)
		case planted, byHarness && ledger.IsMark(change.Path) && ledger.IsHarnessMark(string(change.Path)):
			held := holding{writer: harnessWriter, planted: true}
			if step.Action == ledger.Interpose {
				held.interposed = &step
			}
			all[change.Path] = held
		case !byHarness && ledger.IsMark(change.Path) && change.Op == ledger.Add && (author != nil || isOthers(run, version)):
			all[change.Path] = holding{writer: history.WriterOf(author, version)}
		}
	}
}

// isOthers reports whether managedFields credits a version to a name under which the operator has not written to the object.
func isOthers(run *rule.Run, version *history.Version) bool {
	return len(version.Managers) > 0 && !slices.ContainsFunc(run.Object(version.Object).Writes, func(w *history.Write) bool {
		return run.IsAnyRelease(w.Operator) && slices.Contains(version.Managers, w.StoredManager())
	})
}

// take takes a write of the operator's, and returns what others lost by it.
func (all holdings) take(w *history.Write) (lost []loss) {
	for _, change := range w.Changes() {
		held, known := all[change.Path]
		switch {
		case held.writer != "" && (change.Op == ledger.Remove || held.planted):
			lost = append(lost, loss{change, held})
		case !known && wipes(w, change) && !all.operatorWrote(change.Path):
			lost = append(lost, loss{change, holding{writer: "the user"}})
		}
		all[change.Path] = holding{}
	}
	return lost
}

func (all holdings) operatorWrote(field pointer.Pointer) bool {
	list := pointer.Pointer(strings.TrimSuffix(string(field), "/-"))
	for path, held := range all {
		if held.writer == "" && (list.Within(pointer.Pointer(strings.TrimSuffix(string(path), "/-"))) || path.Within(list)) {
			return true
		}
	}
	return false
}

// wipes reports whether an update left out a field of the sample. A patch that removes one has named it, and so meant to.
func wipes(w *history.Write, change ledger.Change) bool {
	return w.Verb == "update" && (w.Part == ledger.Self || w.Part == ledger.Companion) && change.Op == ledger.Remove &&
		change.Nature != ledger.Empty && !change.Path.Within("/metadata") && !change.Path.Within("/status")
}
