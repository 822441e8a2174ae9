package history

import (
	"net/http"
	"slices"

	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/handsoff-e2e/handsoff/internal/ledger"
)

// SelectedBy reports whether a request on a collection may cover the version. It is false only where that is certain.
func (v *Version) SelectedBy(request ledger.Request) bool {
	if asked := request.Object; asked.Namespace != "" && asked.Namespace != v.Object.Namespace || asked.Name != "" && asked.Name != v.Object.Name {
		return false
	}
	if selector, err := labels.Parse(request.LabelSelector); err == nil && !selector.Matches(labels.Set(v.Labels)) {
		return false
	}
	selector, err := fields.ParseSelector(request.FieldSelector)
	return err != nil || !slices.ContainsFunc(selector.Requirements(), func(r fields.Requirement) bool {
		value, known := v.field(r.Field)
		return known && (value == r.Value) == (r.Operator == "!=")
	})
}

func (v *Version) field(path string) (string, bool) {
	switch path {
	case "metadata.name":
		return v.Object.Name, true
	case "metadata.namespace":
		return v.Object.Namespace, true
	}
	value, known := v.Fields[path]
	return value, known
}

// wouldHit lists what a deletecollection that is refused was aimed at.
func (h *History) wouldHit(request ledger.Request) []ledger.Item {
	if _, err := labels.Parse(request.LabelSelector); err != nil {
		return nil
	}
	var items []ledger.Item
	for _, object := range h.Resource(request.Object.GroupResource()).Objects {
		if object.Exists() && object.Namespace == request.Object.Namespace && object.Latest().SelectedBy(request) {
			items = append(items, ledger.Item{Namespace: object.Namespace, Name: object.Name})
		}
	}
	return items
}

// Foresee returns the writes that a request would be, if it came next and were refused. It records nothing.
func (h *History) Foresee(request ledger.Request) []*Write {
	items := []ledger.Item{{Namespace: request.Object.Namespace, Name: request.Object.Name}}
	if request.Verb == "deletecollection" && h.Resource(request.Object.GroupResource()).Kind != "" {
		items = h.wouldHit(request)
	}
	next := Moment{Seq: h.Last.Seq + 1, At: h.Last.At}
	var writes []*Write
	for _, item := range items {
		ref := request.Object
		ref.Name = item.Name
		target := h.Object(ref)
		w := newWrite(next, request, 0)
		w.Response.Status, w.Answered = http.StatusForbidden, next
		w.Target, w.Part = target, target.Part
		h.relate(w)
		writes = append(writes, w)
	}
	return writes
}
