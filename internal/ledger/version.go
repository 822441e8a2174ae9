package ledger

import (
	"encoding/json"

	"github.com/handsoff-e2e/handsoff/internal/base/pointer"
)

// Tracked says that the harness has listed a resource, and records its versions from here on.
type Tracked struct {
	Resource        Ref    `json:"resource"`
	Kind            string `json:"kind"`
	ResourceVersion uint64 `json:"resourceVersion"`
}

// Version is an object as the harness's own watch saw it stored. The version
// before a write and the one after it are neighbours in an object's series.
type Version struct {
	Object          Ref    `json:"object"`
	UID             string `json:"uid"`
	ResourceVersion uint64 `json:"resourceVersion"`
	Deleted         bool   `json:"deleted,omitempty"`
	// Deleting says that it waits for its finalizers.
	Deleting   bool     `json:"deleting,omitempty"`
	Finalizers []string `json:"finalizers,omitempty"`
	// Marker is as in a Request, for the labels and annotations of a Secret.
	Marker string `json:"marker,omitempty"`
	// Bytes is the length of the object as JSON, without managedFields.
	Bytes int `json:"bytes"`

	// Matches lists the watches whose filter it passes. Why says how it fails one of its kind.
	Matches []int  `json:"matches,omitempty"`
	Why     string `json:"why,omitempty"`
	// NotWorking says why a control is not in its working state, where its watch needs that.
	NotWorking string `json:"notWorking,omitempty"`
	Lineage
	// Labels and Fields are what a server-side selector can look at.
	Labels map[string]string `json:"labels,omitempty"`
	Fields map[string]string `json:"fields,omitempty"`
	// Annotations gives the bytes of each, key and value.
	Annotations map[string]int `json:"annotations,omitempty"`

	// Changes compares it with the version before, and Managers names who managedFields
	// credits with that. For the first version it names every manager.
	Changes  []Change `json:"changes,omitempty"`
	Managers []string `json:"managers,omitempty"`
	// StatusSubresource says that its status is written through one, and so by no write to the object itself.
	StatusSubresource bool `json:"statusSubresource,omitempty"`
	// ManagedBytes gives the bytes that each manager's entries in managedFields have gained since then. A loss is negative.
	ManagedBytes map[string]int `json:"managedBytes,omitempty"`

	// Content is the object without managedFields. Withheld says why it is absent.
	Content  json.RawMessage `json:"content,omitempty"`
	Withheld string          `json:"withheld,omitempty"`
}

// NoStatus is the NotWorking of an object whose status is empty. That is as it should be where the operator writes none.
const NoStatus = "it has no status"

// Change is one difference between two versions. A finalizer's or an owner's
// path ends in its name, and that of another list's item in "-".
type Change struct {
	Op   Op              `json:"op"`
	Path pointer.Pointer `json:"path"`
	// Value tells one new value from another. It is a hash whose key is not kept.
	Value  uint32 `json:"value,omitempty"`
	Nature Nature `json:"nature,omitempty"`
}

// Substantial reports whether the change is to more than a timestamp or an order.
func (c Change) Substantial() bool { return c.Nature != Time && c.Nature != Order }

// Nature marks a Change that means little.
type Nature string

// The natures.
const (
	// Time changes only timestamps, and Order only the order of a list or of the words in a text.
	Time  Nature = "time"
	Order Nature = "order"
	// Empty removes a zero value, as a typed client does.
	Empty Nature = "empty"
)

// Op is the kind of a Change.
type Op string

// The kinds of change, named as in JSON Patch.
const (
	Add     Op = "add"
	Remove  Op = "remove"
	Replace Op = "replace"
)
