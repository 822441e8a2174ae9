// Package preserve judges whether the operator leaves in place what other writers have set.
package preserve

import (
	"slices"

	"github.com/handsoff-e2e/handsoff/internal/base/lists"
	"github.com/handsoff-e2e/handsoff/internal/base/pointer"
	"github.com/handsoff-e2e/handsoff/internal/judge/rule"
	"github.com/handsoff-e2e/handsoff/internal/ledger"
	"github.com/handsoff-e2e/handsoff/internal/ledger/history"
	"github.com/handsoff-e2e/handsoff/internal/ledger/policy"
)

const (
	metadataID = "preserve/metadata"
	fieldsID   = "preserve/fields"
	raceID     = "preserve/race"
)

// Family has one rule. What was lost, and when it had been set, decides the check.
var Family = rule.Family{
	Name: "preserve",
	Rule: losses,
	Checks: []rule.Check{
		{ID: metadataID, Pass: describeSurvival, Exceptions: owned, NotExercised: nothingAtStake},
		{ID: fieldsID, Pass: describeSurvival, Exceptions: owned, NotExercised: nothingAtStake},
		{ID: raceID, Pass: describeRaces, Exceptions: owned, NotExercised: noRace},
	},
}

// losses finds the writes that cost another writer a field.
func losses(run *rule.Run) []rule.Finding {
	found := run.NewCollector()
	accepted := lists.Where(run.Results(), func(w *history.Write) bool { return w.Response.OK() && !run.FullyOwns(w.Target) })
	for object := range lists.GroupBy(accepted, func(w *history.Write) *history.Object { return w.Target }) {
		var holdings holdings
		lostBefore := map[pointer.Pointer]bool{}
		for _, version := range object.Versions {
			if version.Previous == nil {
				holdings = map[pointer.Pointer]holding{}
			}
			w := object.Author(version)
			if culprit, finalizer := releaser(object, version); culprit != nil && culprit.Operator == run.Operator {
				released := loss{ledger.Change{Op: ledger.Remove, Path: finalizer}, holding{writer: harnessWriter}}
				found.Add(culprit, lossFinding(run, culprit, []loss{released}, 0, lostBefore))
			} else if w == nil || w.Operator != run.Operator {
				holdings.credit(run, object, version)
			} else if lost := holdings.take(w); len(lost) > 0 {
				for i, each := range lost {
					found.Add(w, lossFinding(run, w, lost, i, lostBefore))
					lostBefore[each.Path] = true
				}
			}
		}
	}
	return found.Findings()
}

// releaser returns the write that let a control go although the harness still held it, and that finalizer.
// No version shows this: the API server deletes an object in place of storing it without its last finalizer.
func releaser(object *history.Object, version *history.Version) (*history.Write, pointer.Pointer) {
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

func owned(p policy.Policy) (exceptions []rule.Exception) {
	for _, watch := range p.Watches {
		for _, entry := range watch.Owns {
			exceptions = append(exceptions, rule.Exception{Key: "owns", Entry: entry.Resource, Reason: entry.Reason})
		}
	}
	return exceptions
}
