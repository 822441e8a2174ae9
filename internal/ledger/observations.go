package ledger

import (
	rbacv1 "k8s.io/api/rbac/v1"

	"github.com/handsoff-e2e/handsoff/internal/base/pointer"
)

// Grant is a role that is bound to one of the operator's accounts.
type Grant struct {
	Kind string `json:"kind"`
	Name string `json:"name"`
	// Namespace is where it holds, or empty for the whole cluster.
	Namespace string              `json:"namespace,omitempty"`
	Rules     []rbacv1.PolicyRule `json:"rules"`
}

// Leak says where the operator's log first holds the marker that was planted in Secrets.
type Leak struct {
	Line int `json:"line"`
	// Marker names the encoding.
	Marker string `json:"marker"`
}

// Generated is a credential that the operator put into a Secret and had from no object. It says where else that stood.
type Generated struct {
	// Request is the first write that held it, under Key.
	Request int    `json:"request"`
	Key     string `json:"key"`
	// SentIn lists the writes that held it outside a Secret's data.
	SentIn []int `json:"sentIn,omitempty"`
	// LoggedOn is the first line of the operator's log that holds it.
	LoggedOn int `json:"loggedOn,omitempty"`
}

// Trial is recorded when a fault is armed, and again with Differences if it has kept a copy from its end state.
type Trial struct {
	Check string `json:"check"`
	// Fault is the name that --fault takes, and Says the same in words.
	Fault string `json:"fault"`
	Says  string `json:"says"`
	// Token names the copy.
	Token       string       `json:"token"`
	Differences []Difference `json:"differences,omitempty"`
}

// Difference is one way in which a copy's objects differ from those of an undisturbed one.
type Difference struct {
	Object Ref `json:"object"`
	// Path is empty where the object as a whole is missing or extra.
	Path pointer.Pointer `json:"path,omitempty"`
	// Op is what would turn the undisturbed state into this one.
	Op Op `json:"op"`
}
