package ledger

import "github.com/handsoff-e2e/handsoff/internal/base/pointer"

// The roles of controls that meet a situation in which they need not reach their working state.
const (
	// HinderedControl finds its name, or a child's, in use.
	HinderedControl Role = "hindered-control"
	// StarvedControl has the creation of one kind of child refused to the end of the run.
	StarvedControl Role = "starved-control"
	// VariedControl is another input than the sample, which the operator may decline to serve.
	VariedControl Role = "varied-control"
)

// Foreign is someone else's object, under the name that a child of the copy would have.
const Foreign Part = "foreign"

// ForeignKey is that of the label, the annotation and the data that its owner gave a Foreign object.
const ForeignKey = "theirs." + Domain

// What other parties do to a child. The Field of a Scale or a RolloutRestart is what they set.
const (
	Scale          Action = "scale"
	RolloutRestart Action = "rollout-restart"
	// Inject is on a control. It says that admission has changed the pods of its children, and that the operator was at rest since.
	Inject Action = "inject"
)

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
