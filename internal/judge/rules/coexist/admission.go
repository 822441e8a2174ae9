package coexist

import (
	"fmt"
	"slices"

	"github.com/handsoff-e2e/handsoff/internal/base/lists"
	"github.com/handsoff-e2e/handsoff/internal/judge/evidence"
	"github.com/handsoff-e2e/handsoff/internal/judge/rule"
	"github.com/handsoff-e2e/handsoff/internal/ledger"
	"github.com/handsoff-e2e/handsoff/internal/ledger/history"
	"github.com/handsoff-e2e/handsoff/internal/ledger/repetition"
)

// foughtAdmission finds the writes that pass after pass try to make a child look as it was sent. Admission undoes each at once.
func foughtAdmission(run *rule.Run) (findings []rule.Finding) {
	for _, injected := range stepsOf(run, ledger.Inject) {
		for _, writes := range repeatedAtRest(run, injected) {
			first := writes[0]
			finding := rule.Finding{Object: run.ObjectOf(first.Target.Ref), Fields: rule.FieldsOf(writes...), Warning: !first.Alters()}
			does := "changes"
			if first.Deletes() {
				does = "replaces"
			} else if finding.Warning {
				does = "writes in vain to"
			}
			finding.Message = fmt.Sprintf("once admission has added a sidecar, %s %s %s on every pass", run.Operator, does, finding.Object)
			findings = append(findings, finding.With(run, writes))
		}
		if latest := injected.target.Before(injected.end + 1); latest != nil && !evidence.WasWorking(run.History, injected.control, injected.end+1) {
			control := run.ObjectOf(injected.Object)
			findings = append(findings, rule.Finding{Warning: true, Object: control, Message: fmt.Sprintf(
				"once admission has added a sidecar, %s is not in its working state: %s", control, latest.NotWorking),
			}.At(latest.Seq).About(injected.control))
		}
	}
	return findings
}

// writeKind is a kind of write, and whether it gets anywhere.
type writeKind struct {
	repetition.Kind
	alters bool
}

func kindOf(w *history.Write) writeKind { return writeKind{repetition.KindOf(w), w.Alters()} }

// repeatedAtRest groups the writes to an injected control's pods and workloads, of the kinds that other controls at rest do not get.
func repeatedAtRest(run *rule.Run, injected step) (groups [][]*history.Write) {
	var afterInjection []*history.Write
	usual := map[writeKind]bool{}
	for _, w := range run.Results() {
		switch c, kind := w.SoleCopy(), kindOf(w); {
		case c == nil || w.Part != "" || !w.Object.GetsSidecars() || w.Subresource != "" || !w.Response.OK() || w.Created():
		case !w.Alters() && (w.Verb == "apply" || w.Deletes()):
		case c.Check != injected.control.Check:
			usual[kind] = usual[kind] || !w.Alters() || follows(w, ledger.Resync, ledger.NewVersion)
		case evidence.CopiesVersion(c) && follows(w, ledger.NewVersion, ledger.VersionCopied):
		case c == injected.control && w.Seq > injected.Began && w.Seq <= injected.end:
			afterInjection = append(afterInjection, w)
		}
	}
	for kind, writes := range lists.GroupBy(afterInjection, kindOf) {
		if !usual[kind] && repeats(writes) {
			groups = append(groups, writes)
		}
	}
	return groups
}

// follows reports whether the last input to a write's one control is among the actions.
func follows(w *history.Write, actions ...ledger.Action) bool {
	return slices.Contains(actions, w.SoleCopy().LastInputBefore(w.Seq).Entry.Action)
}

// repeats reports whether a write goes to an object that an earlier one had written, or to the successor of one that it deleted.
func repeats(writes []*history.Write) bool {
	for i, w := range writes {
		isSuccessor := w.Deletes() && i > 0 && w.Target.Before(writes[0].Seq) == nil
		if isSuccessor || slices.ContainsFunc(writes[:i], func(earlier *history.Write) bool { return earlier.Target == w.Target }) {
			return true
		}
	}
	return false
}
