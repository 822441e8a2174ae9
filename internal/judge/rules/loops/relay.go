package loops

import (
	"slices"

	"github.com/handsoff-e2e/handsoff/internal/judge/rule"
	"github.com/handsoff-e2e/handsoff/internal/ledger"
	"github.com/handsoff-e2e/handsoff/internal/ledger/history"
)

// This file tells a loop that runs through another controller from work that answers one.
//
// A Deployment's pods may be why the operator writes a status. They are not why it changes that Deployment's
// spec once more, as they come and go for that very change. So the writes that order work from other
// controllers form sequences of their own, which those controllers' answers neither end nor excuse.

// ordersWork reports whether a write creates or deletes an object that another controller acts on, or changes its spec.
func (a *Analysis) ordersWork(w *history.Write) bool {
	asks := w.Created() || w.Deletes() || slices.ContainsFunc(w.Changes(), isToSpec)
	return asks && w.Alters() && a.isActedOn(w.Target)
}

func isToSpec(change ledger.Change) bool {
	return !change.Path.Within("/metadata") && !change.Path.Within("/status")
}

// replacesSpec is true of an autoscaler's write, and false of a scheduler's, which only fills in a field.
func replacesSpec(version *history.Version) bool {
	return slices.ContainsFunc(version.Changes, func(change ledger.Change) bool { return isToSpec(change) && change.Op == ledger.Replace })
}

// isActedOn reports whether anyone but the operator and the harness has made or changed an object.
func (a *Analysis) isActedOn(object *history.Object) bool {
	actedOn, known := a.actedOn[object]
	if !known {
		actedOn = slices.ContainsFunc(object.Versions, func(version *history.Version) bool {
			return !version.Deleted && !beginsDeletion(version) && isAnothers(a.run, object, version)
		})
		a.actedOn[object] = actedOn
	}
	return actedOn
}

func isAnothers(run *rule.Run, object *history.Object, version *history.Version) bool {
	author := object.Author(version)
	return (author == nil || author.Operator != run.Operator) && !object.ByHarness(version)
}

func beginsDeletion(version *history.Version) bool {
	return (version.Deleted || version.Deleting) && version.Previous != nil && !version.Previous.Deleting
}

// askedToDelete is needed because no version names its deleter.
func askedToDelete(run *rule.Run, object *history.Object, version *history.Version) bool {
	born := version
	for born.Previous != nil {
		born = born.Previous
	}
	return slices.ContainsFunc(object.Writes, func(w *history.Write) bool {
		return w.Operator == run.Operator && w.Deletes() && w.Response.OK() && w.Answered.Seq > born.Seq && w.Seq < version.Seq
	})
}

// isEviction takes another's deletion, and the operator's last version of the object. Anyone may take away a pod that has run.
func isEviction(run *rule.Run, object *history.Object, own, version *history.Version) bool {
	return object.Is("pods") && object.Creator == run.Operator && own != nil && version.At-own.At >= replyTime
}
