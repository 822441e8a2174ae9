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

// Panic is one that the operator logged, and went on.
type Panic struct {
	// Text is the log from that line on.
	Text string `json:"text"`
	// Tokens stand in that line.
	Tokens []string `json:"tokens,omitempty"`
}

// Trial is recorded when a copy meets an unusual input or a fault, and again with Differences if that has kept it from its end state.
type Trial struct {
	Check string `json:"check"`
	// Fault is the name that --fault takes, and Says the same in words. Only the deep checks' trials have a name.
	Fault string `json:"fault,omitempty"`
	Says  string `json:"says"`
	// Token names the copy.
	Token string `json:"token"`
	// Inputs are YAML to apply, one after the other.
	Inputs      []string     `json:"inputs,omitempty"`
	Differences []Difference `json:"differences,omitempty"`
}

// Difference is one way in which a copy's objects differ from those of an undisturbed one.
type Difference struct {
	Object Ref `json:"object"`
	// Path is empty where the object as a whole is missing or extra.
	Path pointer.Pointer `json:"path,omitempty"`
	// Op is what would turn the undisturbed state into this one.
	Op Op `json:"op"`
	// Cause says more, such as the API server's words for a refusal.
	Cause string `json:"cause,omitempty"`
	// Excuse, if set, says why it only warns.
	Excuse string `json:"excuse,omitempty"`
}

// These are differences in the way to a state.
const (
	Refused     Op = "refused"
	MoreCreated Op = "more-created"
	MoreDeleted Op = "more-deleted"
	Written     Op = "written"
)
