package history

import (
	"slices"
	"sort"

	"github.com/handsoff-e2e/handsoff/internal/base/lists"
	"github.com/handsoff-e2e/handsoff/internal/base/pointer"
	"github.com/handsoff-e2e/handsoff/internal/ledger"
)

// Author returns the recorded write that produced a version, or nil. A write that
// changes nothing is answered with another's version, so the answer alone does not tell.
func (o *Object) Author(version *Version) *Write {
	if o.ByHarness(version) {
		return nil
	}
	var author *Write
	best := cannotHaveMadeIt
	for _, w := range o.claims[o.claimsBefore(version.ResourceVersion):] {
		switch {
		case w.resourceVersion != version.ResourceVersion:
			return author
		case w.Created():
			return w
		case w.Seq > version.Seq, version.Previous == nil:
		case creditsAnother(version, w):
		default:
			if fit := fitOf(w, version); fit > best {
				author, best = w, fit
			}
		}
	}
	return author
}

// fit is how well a write accounts for a version. Two writes of one program have one name in managedFields.
type fit int

const (
	cannotHaveMadeIt fit = iota
	// onlyCredited is for a write that changed other fields than it named, as through admission.
	onlyCredited
	canHaveMadeIt
	holdsItsAnnotations
)

func fitOf(w *Write, version *Version) fit {
	can := len(version.Changes) == 0 || slices.ContainsFunc(version.Changes, func(change ledger.Change) bool { return w.canMake(change, version) })
	switch {
	case can && explains(w, version):
		return holdsItsAnnotations
	case can:
		return canHaveMadeIt
	case slices.Contains(version.Managers, w.StoredManager()):
		return onlyCredited
	}
	return cannotHaveMadeIt
}

// canMake reports whether a change lies within the write's subresource, and the fields that it names.
func (w *Write) canMake(change ledger.Change, version *Version) bool {
	switch {
	case w.Subresource == "" && change.Path.Within("/status") && version.StatusSubresource:
		return false
	case w.Subresource == "status" && change.Path.Within("/spec"):
		return false
	case w.Subresource == "scale", w.Fields == nil:
		return true
	}
	return slices.ContainsFunc(w.Fields, func(field pointer.Pointer) bool { return change.Path.Within(field) || field.Within(change.Path) })
}

// creditsAnother reports whether managedFields names a writer for the version, and none by the write's name.
func creditsAnother(version *Version, w *Write) bool {
	return slices.ContainsFunc(version.Managers, namesWriter) && !slices.Contains(version.Managers, w.StoredManager())
}

// namesWriter is false for the names under which the API server gathers the fields of any writer.
func namesWriter(manager string) bool {
	return manager != "ancient-changes" && manager != "before-first-apply"
}

// claim notes that a write may have produced the version in its answer. Those of an idle loop come too late for that.
func (o *Object) claim(w *Write) {
	if known := o.At(w.resourceVersion); w.Created() || known == nil || known.ResourceVersion != w.resourceVersion || known.Seq > w.Seq {
		o.claims = slices.Insert(o.claims, o.claimsBefore(w.resourceVersion+1), w)
	}
}

func (o *Object) claimsBefore(resourceVersion uint64) int {
	return sort.Search(len(o.claims), func(i int) bool { return o.claims[i].resourceVersion >= resourceVersion })
}

// explains reports whether a write's body holds every annotation that a version changed.
func explains(w *Write, version *Version) bool {
	return lists.All(version.Changes, func(change ledger.Change) bool {
		keys := change.Path.Keys()
		isAnnotation := change.Path.Within("/metadata/annotations") && len(keys) == 3
		return !isAnnotation || slices.Contains(w.Annotations, keys[2])
	})
}

// ByHarness reports whether one of the harness's steps produced a version.
func (o *Object) ByHarness(version *Version) bool {
	_, found := o.StepThatMade(version)
	return found
}

// StepThatMade returns the harness's step that produced a version, and whether there is one.
func (o *Object) StepThatMade(version *Version) (ledger.Step, bool) {
	for i := range o.Steps {
		if step := &o.Steps[i].Entry; step.ResourceVersion == version.ResourceVersion && step.Action != ledger.Delete {
			return *step, true
		}
	}
	return ledger.Step{}, false
}
