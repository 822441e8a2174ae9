// Package action names what only handsoff's own checks may ask of a framework.Stage, and of a watch.
// It is outside the exported API, so it may change with those checks.
package action

// Action is an argument of Stage.Do.
type Action int

// The actions.
const (
	// ChurnRelated has objects that the operator reads come and go, each under a new name, and evicts the control's pods.
	// It goes on until the sizes are level or known to grow. The check is skipped if the operator reads no such object.
	ChurnRelated Action = iota + 1
	// ChurnMetadata is Stage.EditRepeatedly for an annotation and a label.
	ChurnMetadata
	// Resync has the recorder send a control at rest, its companions and its children to the operator once more, unchanged,
	// as an informer does at its resync period. It returns once the operator has handled a later control.
	Resync
	// ChangeUnrelated has objects of the kinds that the operator watches created and edited beside a control, to which they
	// do not belong. That happens once all checks have acted, so that all that the operator reads meanwhile is for them.
	ChangeUnrelated

	// The rest bring about what production does to an operator. A control that meets one
	// of these situations is no longer held to its working state.

	// CreateCollidingControls makes controls for which someone else's object already has the name of a child.
	CreateCollidingControls
	// Dismiss ends the colliding controls: one leaves the filter if it can, and the others are deleted.
	Dismiss
	// CreateNamesakes makes a control and decoys with the name of a control, each in another namespace.
	CreateNamesakes
	// CreateSibling makes a second control in the namespace of the first.
	CreateSibling
	// Autoscale raises the replicas of the children that an autoscaler targets, and then gives the operator reasons for another pass.
	Autoscale
	// RolloutRestart is Autoscale for `kubectl rollout restart` on the control's workloads.
	RolloutRestart
	// CreateInjectedControl makes a control to whose pods admission adds a sidecar, requests and a toleration.
	// Once that is at rest, the operator gets two resyncs of it.
	CreateInjectedControl
	// CreateStarvedControls makes controls for each of which one kind of child is refused to the end of the run, as by a quota.
	CreateStarvedControls
	// DeleteCompanions deletes those of a control, and waits until the operator can know.
	DeleteCompanions
	// DeleteNamespace deletes a control's namespace, and then all that belongs to the control in it, but not the control.
	DeleteNamespace
)

// Further values for Check.Needs. They are negative, to stay clear of the exported ones.
const (
	// NeedsEarlierRelease asks for a profile with operator.upgradeFrom.
	NeedsEarlierRelease = -1 - iota
	// NeedsSeveralControls asks for a watch that is not passive, and whose filter does not fix both name and namespace.
	// So do the needs that follow. With each of them, a check's first control has a namespace to itself where the filter allows.
	NeedsSeveralControls
	// NeedsChildren asks for an operator that creates something for a control.
	NeedsChildren
	// NeedsNamespacedChildren asks for a child that is not cluster-scoped.
	NeedsNamespacedChildren
	// NeedsPods asks for a child that is a pod or has a pod template.
	NeedsPods
	// NeedsWorkloads asks for a child that is a Deployment, a StatefulSet or a DaemonSet.
	NeedsWorkloads
	// NeedsAutoscaler asks for a child that another child, or a companion, scales.
	NeedsAutoscaler
	// NeedsCompanions asks for a sample with a companion that no other copy shares.
	NeedsCompanions
	// NeedsOwnNamespace asks for a filter that lets a control have a namespace to itself.
	NeedsOwnNamespace
)
