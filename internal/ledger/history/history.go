// Package history folds ledger entries into what happened to each object. The
// waits during a run and the rules after it both read a History.
package history

import (
	"cmp"
	"time"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/handsoff-e2e/handsoff/internal/base/lists"
	"github.com/handsoff-e2e/handsoff/internal/ledger"
)

// Moment is an entry's place in the ledger.
type Moment struct {
	Seq int
	// At is the operator's time, and Ahead how much of that is from moving its clock.
	At, Ahead time.Duration
}

// Real is the machine's time since the run began.
func (m Moment) Real() time.Duration { return m.At - m.Ahead }

// Stamped is an entry's content with its Moment.
type Stamped[T any] struct {
	Moment
	Entry T
}

// History is the ledger so far, without bodies. Only Add and Annotate change it.
type History struct {
	ledger.Header
	Cluster ledger.Cluster
	Last    Moment
	Clock   ledger.Clock

	Phases    []Stamped[ledger.Phase]
	Processes []Stamped[ledger.Process]
	Evidence  []Stamped[ledger.Evidence]
	Remarks   []Stamped[ledger.Remark]
	Bypasses  []Stamped[ledger.Bypass]
	Gaps      []ledger.Gap
	Grants    []ledger.Grant
	Leaks     []Stamped[ledger.Leak]
	Generated []Stamped[ledger.Generated]
	Panics    []Stamped[ledger.Panic]
	Skips     []Stamped[ledger.Skip]
	// Faults are those of the Trials that have a name.
	Trials, Faults []Stamped[ledger.Trial]
	// Rounds is never empty.
	Rounds []*Round
	// Uses lists what the operator asked of the API server, in the order of the first request for each.
	Uses []*Use
	// ForeignDeliveries lists what the operator was sent of a shared cluster's objects that lead back to no copy.
	ForeignDeliveries []Stamped[Delivered]
	// EarlierManagers names the field managers that were seen before any operator ran.
	EarlierManagers []string
	// EarlierRelease is the name under which the operator's earlier release ran, if one did. Processes leaves it out.
	EarlierRelease string
	// Installs lists what was placed as Installed, in order.
	Installs []ledger.Ref
	// Admitted lists the objects that the operator's webhooks changed, in the order of the first change to each.
	Admitted []*Object
	// These are in the order of the ledger. Writes holds the neighbours' too.
	Versions []*Version
	Copies   []*Copy
	Writes   []*Write
	// Sessions are the execs, attaches and port-forwards. They have a target as writes do, and are in no other list.
	Sessions []*Write

	objects   map[ledger.Ref]*Object
	byUID     map[string]*Object
	byToken   map[string]*Copy
	resources map[schema.GroupResource]*Resource
	running   map[string]*Process
	inFlight  map[int]*Write
	views     map[int]*View
	uses      map[Access]*Use
	// asking holds the operator's requests that have no answer yet.
	asking map[int]*Use
	// earlierProcesses is the life of the earlier release.
	earlierProcesses []Stamped[ledger.Process]
	// alias is nil for a saved ledger, which is masked already.
	alias func(string) string
}

// AsSaved returns a name as the saved ledger has it, with an alias for each secret in it.
func (h *History) AsSaved(name string) string {
	if h.alias == nil {
		return name
	}
	return h.alias(name)
}

// Resource is what is known of one kind of object.
type Resource struct {
	// Kind is empty until the resource is tracked.
	Kind string
	// Observed is the newest resourceVersion that the harness's own watch has reached.
	Observed uint64
	Objects  []*Object
}

// New returns an empty History.
func New() *History {
	return &History{
		Rounds:  []*Round{{}},
		objects: map[ledger.Ref]*Object{}, byUID: map[string]*Object{}, byToken: map[string]*Copy{},
		resources: map[schema.GroupResource]*Resource{}, running: map[string]*Process{},
		inFlight: map[int]*Write{}, views: map[int]*View{}, uses: map[Access]*Use{}, asking: map[int]*Use{},
	}
}

// Add takes the next entry.
func (h *History) Add(e ledger.Entry) {
	h.Last = Moment{e.Seq, e.At, e.Ahead}
	switch {
	case e.Header != nil:
		h.Header = *e.Header
	case e.Cluster != nil:
		h.Cluster = *e.Cluster
	case e.Gap != nil:
		h.Gaps = append(h.Gaps, *e.Gap)
	case e.Phase != nil:
		h.Phases = append(h.Phases, Stamped[ledger.Phase]{h.Last, *e.Phase})
	case e.Evidence != nil:
		h.Evidence = append(h.Evidence, Stamped[ledger.Evidence]{h.Last, *e.Evidence})
	case e.Rest != nil:
		h.addRest(*e.Rest)
	case e.Skip != nil:
		h.Skips = append(h.Skips, Stamped[ledger.Skip]{h.Last, *e.Skip})
	case e.Clock != nil:
		h.Clock = *e.Clock
	case e.Refutation != nil:
		h.addRefutation(*e.Refutation)
	case e.Grant != nil:
		h.Grants = append(h.Grants, *e.Grant)
	case e.Leak != nil:
		h.Leaks = append(h.Leaks, Stamped[ledger.Leak]{h.Last, *e.Leak})
	case e.Generated != nil:
		h.Generated = append(h.Generated, Stamped[ledger.Generated]{h.Last, *e.Generated})
	case e.Trial != nil:
		h.Trials = append(h.Trials, Stamped[ledger.Trial]{h.Last, *e.Trial})
		if e.Trial.Fault != "" {
			h.Faults = append(h.Faults, h.Trials[len(h.Trials)-1])
		}
	case e.Panic != nil:
		h.Panics = append(h.Panics, Stamped[ledger.Panic]{h.Last, *e.Panic})
	case e.Remark != nil:
		h.Remarks = append(h.Remarks, Stamped[ledger.Remark]{h.Last, *e.Remark})
	case e.Bypass != nil:
		h.Bypasses = append(h.Bypasses, Stamped[ledger.Bypass]{h.Last, *e.Bypass})
	case e.Process != nil && e.Process.Earlier:
		h.addEarlierProcess(*e.Process)
	case e.Process != nil:
		h.handOver()
		h.addProcess(*e.Process)
	case e.Copy != nil:
		h.addCopy(*e.Copy)
	case e.Place != nil:
		h.addPlace(*e.Place)
	case e.Step != nil:
		h.addStep(*e.Step)
	case e.Request != nil:
		h.addUse(*e.Request)
		h.addRequest(*e.Request)
	case e.Response != nil:
		h.answerUse(*e.Response)
		h.addResponse(*e.Response)
	case e.Delivery != nil:
		h.addDelivery(*e.Delivery)
	case e.Version != nil:
		h.addVersion(*e.Version)
	case e.Tracked != nil:
		resource := h.ensureResource(e.Tracked.Resource.GroupResource())
		resource.Kind, resource.Observed = e.Tracked.Kind, max(resource.Observed, e.Tracked.ResourceVersion)
	}
}

// Resource returns what is known of a resource, which may be nothing yet.
func (h *History) Resource(name schema.GroupResource) Resource {
	if resource := h.resources[name]; resource != nil {
		return *resource
	}
	return Resource{}
}

func (h *History) ensureResource(name schema.GroupResource) *Resource {
	if h.resources[name] == nil {
		h.resources[name] = &Resource{}
	}
	return h.resources[name]
}

// Kind names an object's kind, or its resource where that was never tracked.
func (h *History) Kind(ref ledger.Ref) string {
	if ref.IsEvent() {
		return "Event"
	}
	return cmp.Or(h.Resource(ref.GroupResource()).Kind, ref.GroupResource().String())
}

// Copy returns the copy with the token, or nil.
func (h *History) Copy(token string) *Copy { return h.byToken[token] }

// Phase returns when a phase started, and whether it has.
func (h *History) Phase(name string) (Stamped[ledger.Phase], bool) {
	return lists.Find(h.Phases, func(phase Stamped[ledger.Phase]) bool { return phase.Entry.Name == name })
}
