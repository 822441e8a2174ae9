// Package ledger is the append-only record of a run. Each entry carries the
// facts that the rules need, so bodies and objects can be cut or masked in the
// file without changing a verdict. docs/ledger.md describes the format.
package ledger

import (
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/handsoff-e2e/handsoff/internal/base/pointer"
	"github.com/handsoff-e2e/handsoff/internal/ledger/policy"
)

// FormatVersion is written in the header. Format 1 has no rounds.
const FormatVersion = 2

// Entry is one line of the ledger. Just one of its pointers is set.
type Entry struct {
	// Seq is the entry's line number.
	Seq int `json:"seq"`
	// At is the operator's time since the header's Started. Ahead is how much of that is from moving its clock.
	At    time.Duration `json:"at"`
	Ahead time.Duration `json:"ahead,omitempty"`

	Header     *Header     `json:"header,omitempty"`
	Cluster    *Cluster    `json:"cluster,omitempty"`
	Phase      *Phase      `json:"phase,omitempty"`
	Process    *Process    `json:"process,omitempty"`
	Copy       *Copy       `json:"copy,omitempty"`
	Place      *Place      `json:"place,omitempty"`
	Step       *Step       `json:"step,omitempty"`
	Request    *Request    `json:"request,omitempty"`
	Response   *Response   `json:"response,omitempty"`
	Delivery   *Delivery   `json:"delivery,omitempty"`
	Bypass     *Bypass     `json:"bypass,omitempty"`
	Gap        *Gap        `json:"gap,omitempty"`
	Tracked    *Tracked    `json:"tracked,omitempty"`
	Version    *Version    `json:"version,omitempty"`
	Rest       *Rest       `json:"rest,omitempty"`
	Skip       *Skip       `json:"skip,omitempty"`
	Clock      *Clock      `json:"clock,omitempty"`
	Refutation *Refutation `json:"refutation,omitempty"`
	Evidence   *Evidence   `json:"evidence,omitempty"`
	Remark     *Remark     `json:"remark,omitempty"`
	Grant      *Grant      `json:"grant,omitempty"`
	Leak       *Leak       `json:"leak,omitempty"`
	Panic      *Panic      `json:"panic,omitempty"`
	Trial      *Trial      `json:"trial,omitempty"`

	Generated *Generated `json:"generated,omitempty"`
}

// Header opens the ledger.
type Header struct {
	Format  int       `json:"format"`
	Started time.Time `json:"started"`
	// Profile is the profile's path as the user gave it.
	Profile string `json:"profile"`
	// Flags are those that overrode the profile.
	Flags      []string      `json:"flags,omitempty"`
	Operator   string        `json:"operator"`
	Neighbours []string      `json:"neighbours,omitempty"`
	Policy     policy.Policy `json:"policy"`
	Checks     []Check       `json:"checks"`
	// Seed decides the deep checks' faults. It is 0 where none is selected.
	Seed uint64 `json:"seed,omitempty"`
}

// Cluster is what the rules and the reports need to know of the cluster.
type Cluster struct {
	Provider string `json:"provider"`
	// Version is the API server's.
	Version string `json:"version"`
	// Shared says that the run did not make it.
	Shared bool `json:"shared,omitempty"`
	// Unaudited says that there is no audit log to show a request that went around the recorder.
	Unaudited bool `json:"unaudited,omitempty"`
	// NoControllerManager says that nothing collects garbage, finishes a deletion or fills aggregated roles.
	NoControllerManager bool `json:"noControllerManager,omitempty"`
	// SimulatedNode says that pods became Ready, although no container ran.
	SimulatedNode bool `json:"simulatedNode,omitempty"`
	// OtherWriters names field managers that the user vouches for.
	OtherWriters []string `json:"otherWriters,omitempty"`
}

// Check names a check that the suite has, selected or not.
type Check struct {
	ID   string `json:"id"`
	Says string `json:"says"`
}

// FamilyOf returns the part of a check's id before the slash.
func FamilyOf(check string) string {
	family, _, _ := strings.Cut(check, "/")
	return family
}

// Ref names an object, or with no Name a collection.
type Ref struct {
	Group     string `json:"group,omitempty"`
	Resource  string `json:"resource"`
	Namespace string `json:"namespace,omitempty"`
	Name      string `json:"name,omitempty"`
}

// GroupResource drops the namespace and the name.
func (r Ref) GroupResource() schema.GroupResource {
	return schema.GroupResource{Group: r.Group, Resource: r.Resource}
}

// Collection names all objects of its kind.
func (r Ref) Collection() Ref { return Ref{Group: r.Group, Resource: r.Resource} }

// Path is namespace/name, or the name alone.
func (r Ref) Path() string {
	if r.Namespace == "" {
		return r.Name
	}
	return r.Namespace + "/" + r.Name
}

// Is reports whether the object is one of the resource, named as kubectl does: "leases.coordination.k8s.io".
func (r Ref) Is(resource string) bool {
	return r.GroupResource() == schema.ParseGroupResource(resource)
}

// IsEvent reports whether the object is an Event, of either API group.
func (r Ref) IsEvent() bool { return r.Is("events") || r.Is("events.events.k8s.io") }

// IsLease reports whether the object is a Lease.
func (r Ref) IsLease() bool { return r.Is("leases.coordination.k8s.io") }

// IsSecret reports whether the object is a Secret.
func (r Ref) IsSecret() bool { return r.Is("secrets") }

// PodTemplate is where a Deployment, a StatefulSet and a DaemonSet have theirs.
const PodTemplate pointer.Pointer = "/spec/template"

// CanRollOut reports whether `kubectl rollout restart` takes the object.
func (r Ref) CanRollOut() bool {
	return r.Is("deployments.apps") || r.Is("statefulsets.apps") || r.Is("daemonsets.apps")
}

// GetsSidecars reports whether the object is of a kind that admission adds containers to.
// A ReplicaSet is not, as its Deployment would no longer recognise it.
func (r Ref) GetsSidecars() bool {
	return r.CanRollOut() || r.Is("pods") || r.Is("jobs.batch") || r.Is("cronjobs.batch")
}
