package recorder

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/handsoff-e2e/handsoff/internal/ledger"
	"github.com/handsoff-e2e/handsoff/internal/record/wire"
)

// Sink holds the ledger, in this process or in another. It keeps the order of the calls that it gets.
type Sink interface {
	// Admit records a request. The recorder passes on none for which it has failed, so nothing goes unrecorded.
	Admit(Arrival) (Admission, error)
	// Answer takes a response whose message is neither masked nor cut.
	Answer(ledger.Response)
	Deliver(ledger.Delivery)
	// Hide returns, in order, the Index of each object that the operator must not be sent. They are of one resource.
	Hide([]Listed) []int
}

// Listed is an object that a list or a watch is about to carry.
type Listed struct {
	Index           int
	Object          ledger.Ref
	ResourceVersion string
	OwnerReferences []metav1.OwnerReference
}

// Arrival is a request, with what the Sink needs beyond its entry.
type Arrival struct {
	ledger.Request
	// Version is the API version in the URL.
	Version         string
	OwnerReferences []metav1.OwnerReference
	// Secret is what a write to a Secret sets. The request has no body then.
	Secret wire.Secret
	// Disconnects counts the calls of Disconnect before its connection was opened.
	// TLS takes a round trip, so its sender was still running after the last of them.
	Disconnects int
}

// Admission is the Sink's word on a request.
type Admission struct {
	Seq int
	// Refusal, if set, is the answer. The API server is not asked.
	Refusal string
	Fault   Fault
	Rewrite Rewrite
	// Hides has the Sink asked about the objects of a list or a watch.
	Hides bool
}
