package repetition

import (
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/handsoff-e2e/handsoff/internal/base/lists"
	"github.com/handsoff-e2e/handsoff/internal/ledger/history"
)

// Kind is a kind of write, whichever object it goes to.
type Kind struct {
	Writer            string
	Resource          schema.GroupResource
	Verb, Subresource string
}

// KindOf takes all Events for one kind, as client-go turns a repeated one into a patch.
func KindOf(w *history.Write) Kind {
	if w.Object.IsEvent() {
		return Kind{Writer: w.Operator, Resource: schema.GroupResource{Resource: "events"}}
	}
	return Kind{w.Operator, w.Object.GroupResource(), w.Verb, w.Subresource}
}

// Kinds holds some kinds of write, each with the fields that it changes, or the reasons of its Events.
type Kinds map[Kind]map[string]bool

// Add takes in what a write does.
func (k Kinds) Add(w *history.Write) {
	kind := KindOf(w)
	if k[kind] == nil {
		k[kind] = map[string]bool{}
	}
	for _, field := range fieldsOf(w) {
		k[kind][field] = true
	}
}

// Covers reports whether a write does nothing beyond what was added.
func (k Kinds) Covers(w *history.Write) bool {
	known := k[KindOf(w)]
	return known != nil && lists.All(fieldsOf(w), func(field string) bool { return known[field] })
}

// fieldsOf leaves the copy's token out, so that the same work for another copy has the same fields.
func fieldsOf(w *history.Write) (fields []string) {
	switch {
	case w.Object.IsEvent():
		return []string{w.EventReason()}
	case w.Created(), w.Deletes():
		return []string{"/"}
	}
	for _, change := range w.Changes() {
		field := string(change.Path)
		if c := w.SoleCopy(); c != nil {
			field = strings.ReplaceAll(field, c.Token, "")
		}
		fields = append(fields, field)
	}
	return fields
}
