package judge

import (
	"fmt"
	"slices"
	"strings"

	"github.com/handsoff-e2e/handsoff/framework/internal/base/pointer"
	"github.com/handsoff-e2e/handsoff/framework/internal/ledger"
	"github.com/handsoff-e2e/handsoff/framework/internal/ledger/history"
)

// harnessWriter is how a message names the harness where it plays another controller.
const harnessWriter = "another writer"

// preserveFindings finds the writes that cost another writer a field.
func (c conduct) preserveFindings() []Finding {
	found, trespasses := collector{h: c.History}, map[*history.Write]bool{}
	for _, w := range c.trespasses {
		trespasses[w] = true
	}
	inScope := func(w *history.Write) bool {
		return w != nil && w.Operator == c.Operator && c.Observed(w) && !trespasses[w]
	}
	var objects []*history.Object
	listed := map[*history.Object]bool{}
	for _, w := range c.writes {
		if !listed[w.Target] && w.Response.OK() && !c.FullyOwns(w.Target) {
			objects, listed[w.Target] = append(objects, w.Target), true
		}
	}
	for _, object := range objects {
		var holdings holdings
		for _, version := range object.Versions {
			if version.Previous == nil {
				holdings = map[pointer.Pointer]holding{}
			}
			w := object.Author(version)
			if culprit, finalizer := c.releaser(object, version); inScope(culprit) {
				found.add(culprit, c.lossFinding(culprit, []ledger.Change{{Op: ledger.Remove, Path: finalizer}}, holding{writer: harnessWriter}))
			} else if w == nil || w.Operator != c.Operator {
				holdings.credit(c.History, object, version)
			} else if lost, from := holdings.take(w); len(lost) > 0 && inScope(w) {
				found.add(w, c.lossFinding(w, lost, from))
			}
		}
	}
	return found.done()
}

// releaser returns the write that let a control go although the harness still held it, and that finalizer.
// No version shows this: the API server deletes an object in place of storing it without its last finalizer.
func (c conduct) releaser(object *history.Object, version *history.Version) (*history.Write, pointer.Pointer) {
	if !version.Deleted || version.Previous == nil || !version.Previous.Deleting || object.Part != ledger.Self {
		return nil, ""
	}
	held, last := slices.IndexFunc(version.Previous.Finalizers, ledger.IsHarnessMark), ledger.Step{}
	for _, step := range object.Steps {
		if step.Entry.Began < version.Seq && step.Entry.Action.Sends() {
			last = step.Entry
		}
	}
	for _, w := range slices.Backward(object.Writes) {
		if held >= 0 && last.Action == ledger.Delete && last.Held && w.Seq > last.Began && w.Seq < version.Seq && w.Response.OK() && !w.Deletes() {
			return w, pointer.To("metadata", "finalizers", version.Previous.Finalizers[held])
		}
	}
	return nil, ""
}

// holdings says who last set each field of one object, as far as that is known.
type holdings map[pointer.Pointer]holding

type holding struct {
	// writer is empty for the operator.
	writer string
	// planted says that the operator cannot have a use for the field, and raced that it came after the operator's read.
	planted, raced bool
}

// credit takes a version that is not the operator's.
func (all holdings) credit(h *history.History, object *history.Object, version *history.Version) {
	author := object.Author(version)
	step, byHarness := object.StepThatMade(version)
	for _, change := range version.Changes {
		planted := slices.ContainsFunc(step.Planted, change.Path.Within)
		switch {
		case change.Op == ledger.Remove:
			delete(all, change.Path)
		case planted, byHarness && isMark(change.Path) && ledger.IsHarnessMark(string(change.Path)):
			all[change.Path] = holding{harnessWriter, true, step.Action == ledger.Interpose}
		case !byHarness && isMark(change.Path) && change.Op == ledger.Add && (author != nil || isOthers(h, version)):
			all[change.Path] = holding{writer: writerOf(author, version)}
		}
	}
}

// isOthers reports whether managedFields credits a version to a name under which the operator has not written to the object.
func isOthers(h *history.History, version *history.Version) bool {
	return len(version.Managers) > 0 && !slices.ContainsFunc(h.Object(version.Object).Writes, func(w *history.Write) bool {
		return w.Operator == h.Operator && slices.Contains(version.Managers, w.StoredManager())
	})
}

// take takes a write of the operator's, and returns what others lost by it.
func (all holdings) take(w *history.Write) (lost []ledger.Change, from holding) {
	for _, change := range w.Changes() {
		held, known := all[change.Path]
		switch {
		case held.writer != "" && (change.Op == ledger.Remove || held.planted):
			if lost = append(lost, change); from.writer == "" || !held.raced {
				from = held
			}
		case !known && wipes(w, change) && !all.operatorWrote(change.Path):
			lost, from = append(lost, change), holding{writer: "the user"}
		}
		all[change.Path] = holding{}
	}
	return lost, from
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

func isMark(path pointer.Pointer) bool {
	return path.Within("/metadata/annotations") || path.Within("/metadata/labels") || path.Within("/metadata/finalizers")
}

func (c conduct) lossFinding(w *history.Write, lost []ledger.Change, from holding) Finding {
	finding, what := Finding{Check: checkPreserveFields}, nameOf(lost[0].Path)
	for _, change := range lost {
		finding.Fields = append(finding.Fields, string(change.Path))
	}
	if len(lost) > 1 {
		what += fmt.Sprintf(" and %d more", len(lost)-1)
	}
	verb, when := "overwrote", ""
	if lost[0].Op == ledger.Remove {
		verb = "dropped"
	}
	if from.raced {
		finding.Check, when = checkPreserveRace, " between its read and its write"
	} else if isMark(lost[0].Path) {
		finding.Check = checkPreserveMetadata
	}
	finding.Message = fmt.Sprintf("%s %s what %s had set%s: %s, on %s", c.Operator, verb, from.writer, when, what, objectOf(c.History, w.Target.Ref))
	return finding
}
