package rule

import (
	"fmt"
	"slices"
	"strings"

	"github.com/handsoff-e2e/handsoff/internal/base/lists"
	"github.com/handsoff-e2e/handsoff/internal/base/pointer"
	"github.com/handsoff-e2e/handsoff/internal/ledger"
	"github.com/handsoff-e2e/handsoff/internal/ledger/history"
)

const (
	// ItemsNamed is how many of a list a message names.
	ItemsNamed = 3
	// FieldsKept is how many fields a finding lists.
	FieldsKept = 10
)

// Did words a write as a verb, such as "tried to delete".
func Did(w *history.Write) string {
	past, attempt := "wrote to", "write to"
	if w.IsSession() {
		past, attempt = "used "+w.Subresource+" on", "use "+w.Subresource+" on"
	} else if w.Deletes() {
		past, attempt = "deleted", "delete"
	} else if w.Created() || w.IsCreate() {
		past, attempt = "created", "create"
	}
	if w.Response.OK() {
		return past
	}
	return "tried to " + attempt
}

// EffectOf words what a write did.
func EffectOf(w *history.Write) string {
	switch {
	case w.InFlight():
		return "no answer was recorded"
	case !w.Response.OK():
		return "refused: " + w.Response.Message
	case w.Created():
		return "creates it"
	case w.Deletes():
		return "deletes it"
	case w.Verb == "create" || len(w.Target.Versions) == 0:
		return "accepted"
	case len(w.Changes()) > 0:
		return DescribeChanges(w.Changes())
	case removesLastFinalizer(w):
		return "removes the last finalizer"
	}
	return "changes nothing"
}

// removesLastFinalizer goes by what followed: the API server stores no version for such a write, but deletes the object.
func removesLastFinalizer(w *history.Write) bool {
	found := w.Found()
	if w.Subresource != "" || found == nil || !found.Deleting || len(found.Finalizers) == 0 {
		return false
	}
	if slices.ContainsFunc(found.Finalizers, ledger.IsNoOperatorsFinalizer) {
		return false
	}
	went := func(next *history.Version) bool { return next.Deleted && next.Previous == found }
	triedAgain := func(later *history.Write) bool {
		return later.Seq > w.Seq && later.Response.OK() && later.Found() == found
	}
	return slices.ContainsFunc(w.Target.Versions, went) && !slices.ContainsFunc(w.Target.Writes, triedAgain)
}

var changeVerbs = map[ledger.Op]string{ledger.Add: "adds", ledger.Remove: "removes", ledger.Replace: "changes"}

// FieldName words a field of the metadata, such as "annotation demo/hash", and writes any other as kubectl does.
func FieldName(path pointer.Pointer) string {
	if keys := path.Keys(); len(keys) == 3 && keys[0] == "metadata" {
		return strings.TrimSuffix(keys[1], "s") + " " + keys[2]
	}
	return path.Kubectl()
}

// FieldNames words a finding's Fields, of which not all are pointers.
func FieldNames(fields []string) []string {
	return lists.Map(fields, func(field string) string {
		if strings.HasPrefix(field, "/") {
			return FieldName(pointer.Pointer(field))
		}
		return field
	})
}

// DescribeChanges words the first few.
func DescribeChanges(changes []ledger.Change) string {
	var parts []string
	for _, change := range lists.First(changes, ItemsNamed) {
		parts = append(parts, changeVerbs[change.Op]+" "+FieldName(change.Path))
	}
	if more := len(changes) - ItemsNamed; more > 0 {
		parts = append(parts, fmt.Sprintf("and %d more", more))
	}
	return strings.Join(parts, ", ")
}

// FieldsOf lists the fields that the writes changed, each once.
func FieldsOf(writes ...*history.Write) (fields []string) {
	for _, w := range writes {
		for _, change := range w.Changes() {
			fields = lists.First(lists.AppendNew(fields, string(change.Path)), FieldsKept)
		}
	}
	return fields
}

// Enumerate joins items with commas, or with semicolons if they have commas of their own, as "get, list on pods" has.
func Enumerate(items []string) string {
	if slices.ContainsFunc(items, func(item string) bool { return strings.Contains(item, ", ") }) {
		return strings.Join(items, "; ")
	}
	return strings.Join(items, ", ")
}

// FirstFew enumerates the first of the items, and counts the others.
func FirstFew(items []string) string {
	if more := len(items) - ItemsNamed; more > 0 {
		return fmt.Sprintf("%s and %d more", Enumerate(items[:ItemsNamed]), more)
	}
	return Enumerate(items)
}
