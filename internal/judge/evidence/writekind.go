package evidence

import (
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/handsoff-e2e/handsoff/internal/ledger"
	"github.com/handsoff-e2e/handsoff/internal/ledger/history"
)

// WriteKind is a kind of write, as far as that can be told before its answer.
type WriteKind struct {
	Resource          schema.GroupResource
	Verb, Subresource string
}

// WriteKinds are the kinds of write that an operator has been found to repeat. No wait for them would end.
type WriteKinds map[WriteKind]bool

// KindOf takes all Events for one kind, as client-go turns a repeated one into a patch.
func KindOf(w *history.Write) WriteKind { return KindOfRequest(&w.Request) }

// KindOfRequest is KindOf for a write that is not recorded yet.
func KindOfRequest(w *ledger.Request) WriteKind {
	if w.Object.IsEvent() {
		return WriteKind{Resource: schema.GroupResource{Resource: "events"}}
	}
	return WriteKind{w.Object.GroupResource(), w.Verb, w.Subresource}
}
