package ledger

import (
	"cmp"
	"net/http"
	"strings"
	"time"
	"unicode"

	"k8s.io/apimachinery/pkg/apis/meta/v1/validation"

	"github.com/handsoff-e2e/handsoff/internal/base/pointer"
)

// Request is recorded when a call reaches the recorder, before it is passed on.
type Request struct {
	Operator string `json:"operator"`
	// Verb is as in RBAC, except that a server-side apply is "apply".
	Verb        string `json:"verb"`
	Object      Ref    `json:"object"`
	Subresource string `json:"subresource,omitempty"`
	// Write is false for reads, dry runs, reviews and sessions. Older ledgers have it set for a session.
	Write         bool   `json:"write,omitempty"`
	LabelSelector string `json:"labelSelector,omitempty"`
	FieldSelector string `json:"fieldSelector,omitempty"`
	// From is the resourceVersion that a watch starts after.
	From uint64 `json:"from,omitempty"`
	// ClientGo marks a watch that is recognisably client-go's.
	ClientGo bool `json:"clientGo,omitempty"`
	// Continues marks a list that asks for a further page of an earlier one.
	Continues bool   `json:"continues,omitempty"`
	Protocol  string `json:"protocol"`
	// ByGet marks an exec, an attach or a port-forward that was opened with GET, as a WebSocket is. Its Verb is "create".
	ByGet bool `json:"byGet,omitempty"`

	// Manager is the writer's name in managedFields. StoredManager also suits older ledgers.
	Manager     string `json:"manager,omitempty"`
	ContentType string `json:"contentType,omitempty"`
	// Bytes is the length of the body as sent.
	Bytes int `json:"bytes,omitempty"`
	// Lineage is what the name and the body's metadata say of the object.
	Lineage
	// Mentions lists the tokens that stand anywhere in the request.
	Mentions []string `json:"mentions,omitempty"`
	// Annotations lists the keys of those that the body holds.
	Annotations []string `json:"annotations,omitempty"`
	// Fields lists those that a patch names, each with all below it. With none, a write may change any.
	Fields []pointer.Pointer `json:"fields,omitempty"`
	// OnlyRemoves marks a patch that can do nothing but remove.
	OnlyRemoves bool `json:"onlyRemoves,omitempty"`
	// OnlyMetadata marks an apply that holds nothing else, and so gives up its manager's other fields.
	OnlyMetadata bool `json:"onlyMetadata,omitempty"`

	// Marker names the encoding in which the body holds the marker that was planted in Secrets.
	Marker string `json:"marker,omitempty"`
	// Reason is an Event's. Only format 1 has Queued, the time for which the operator had kept it back.
	Reason string        `json:"reason,omitempty"`
	Queued time.Duration `json:"queued,omitempty"`
	// Warning marks an Event of that type.
	Warning bool `json:"warning,omitempty"`
	// Body is the text that was sent, and Binary the bytes where they are no text.
	Body   string `json:"body,omitempty"`
	Binary []byte `json:"binary,omitempty"`
	// Withheld says why neither is given.
	Withheld string `json:"withheld,omitempty"`
}

// IsSession reports whether the request is an exec, an attach or a port-forward. It acts inside a pod, and stores nothing.
func (r Request) IsSession() bool {
	return r.Object.Is("pods") && (r.Subresource == "exec" || r.Subresource == "attach" || r.Subresource == "portforward")
}

// IsCreate reports whether the request asks for a new object. An eviction has that verb too, and does not.
func (r Request) IsCreate() bool { return r.Verb == "create" && r.Subresource == "" }

// MayCreate reports whether the request makes its object if that is absent.
func (r Request) MayCreate() bool {
	return r.Subresource == "" && (r.Verb == "create" || r.Verb == "apply" || r.Verb == "update")
}

// StoredManager is Manager as the API server stores it: printable, at most 128 bytes long, and "unknown" for none.
func (r Request) StoredManager() string {
	name := strings.Map(func(letter rune) rune {
		if !unicode.IsPrint(letter) {
			return -1
		}
		return letter
	}, r.Manager)
	if len(name) > validation.FieldManagerMaxLength {
		name = strings.ToValidUTF8(name[:validation.FieldManagerMaxLength], "")
	}
	return cmp.Or(name, "unknown")
}

// Lineage is what may lead from an object back to a copy.
type Lineage struct {
	// Tokens stand in the object's name, labels or annotations.
	Tokens []string `json:"tokens,omitempty"`
	Owners []Owner  `json:"owners,omitempty"`
}

// Owner is an ownerReference.
type Owner struct {
	Kind string `json:"kind"`
	Name string `json:"name"`
	UID  string `json:"uid"`
}

// Response is the API server's answer. For a watch it is recorded when the stream opens.
type Response struct {
	// Request is the request's Seq.
	Request int `json:"request"`
	Status  int `json:"status"`
	// Message is the reason for a refusal.
	Message string `json:"message,omitempty"`
	// TooLarge marks a refusal on account of size.
	TooLarge bool `json:"tooLarge,omitempty"`
	// Ungranted marks a refusal by RBAC. One by admission has the same status.
	Ungranted bool `json:"ungranted,omitempty"`
	// Injected marks an answer that the recorder made up, as a fault.
	Injected bool `json:"injected,omitempty"`
	// Objects is what a write's answer names: one object, or those of a deletecollection.
	Objects []Item `json:"objects,omitempty"`
}

// OK reports whether the request succeeded.
func (r Response) OK() bool { return r.Status < http.StatusMultipleChoices }

// Item is one object in a response.
type Item struct {
	Namespace       string `json:"namespace,omitempty"`
	Name            string `json:"name"`
	ResourceVersion uint64 `json:"resourceVersion"`
	// UID is given in the answer to a write.
	UID string `json:"uid,omitempty"`
}

// Delivery is a list's content or a watch's event, recorded once the operator has been sent it.
type Delivery struct {
	Request int    `json:"request"`
	Objects []Item `json:"objects,omitempty"`
	// ResourceVersion is a list's, or a bookmark's.
	ResourceVersion uint64 `json:"resourceVersion,omitempty"`
	// Bytes is the length of a list as it was sent.
	Bytes int `json:"bytes,omitempty"`
	// Resync marks objects that the recorder sent once more, unchanged.
	Resync bool `json:"resync,omitempty"`
	// Closed marks the end of a watch.
	Closed bool `json:"closed,omitempty"`
}

// Gap says that a recorder in the cluster was cut off, so that later answers and deliveries are unknown.
type Gap struct {
	Operator string `json:"operator"`
	Cause    string `json:"cause"`
}

// Bypass is a request that the API server saw and the recorder did not.
type Bypass struct {
	User string `json:"user"`
	Verb string `json:"verb"`
	Path string `json:"path"`
}
