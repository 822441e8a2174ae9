package ledger

import "github.com/handsoff-e2e/handsoff/internal/base/pointer"

// Step is something that the harness did to an object.
type Step struct {
	Action Action `json:"action"`
	Object Ref    `json:"object"`
	// Began is the last entry before the step was sent. A reaction may be recorded before the step is.
	Began           int    `json:"began"`
	ResourceVersion uint64 `json:"resourceVersion,omitempty"`
	// Field is set where the step gave a copy's `change` field its next value. For a Scale or a RolloutRestart it is what they set.
	Field pointer.Pointer `json:"field,omitempty"`
	// Gone says that the object no longer exists.
	Gone bool `json:"gone,omitempty"`
	// Held marks a deletion for which the harness has left its own finalizers in place.
	Held bool `json:"held,omitempty"`
	// Admitted lists the fields that the operator's mutating webhooks added, changed or removed, on an object outside the filter.
	Admitted []pointer.Pointer `json:"added,omitempty"`
	// Planted lists the fields that it set as another writer.
	Planted []pointer.Pointer `json:"planted,omitempty"`
}

// Action is the kind of a Step.
type Action string

// What a user does to an object.
const (
	Create Action = "create"
	Edit   Action = "edit"
	Delete Action = "delete"
	// Unmatch takes a control out of the filter.
	Unmatch Action = "unmatch"
	// Rehearsal is an edit that shows what to expect for a DownEdit.
	Rehearsal Action = "rehearsal"
	// SlowEdit is an edit after which the recorder holds back replies, and DownEdit one made while the operator is stopped.
	SlowEdit Action = "slow-edit"
	DownEdit Action = "down-edit"
)

// The rounds of a series, over which sizes must level off.
const (
	SeriesEdit Action = "series-edit"
	// RelatedRound begins a round in which related objects come and go. Each of those has steps of its own.
	RelatedRound Action = "related-round"
	// MetadataRound changes an annotation and a label of the control.
	MetadataRound Action = "metadata-round"
	// TimerRound is no step. It names a series of skips.
	TimerRound Action = "timer"
)

// What other controllers do.
const (
	// Plant writes as another controller would, and Interpose does so while the recorder holds one of the operator's writes.
	Plant          Action = "plant"
	Interpose      Action = "interpose"
	Scale          Action = "scale"
	RolloutRestart Action = "rollout-restart"
	// Inject is on a control. It says that admission has changed the pods of its children, and that the operator was at rest since.
	Inject Action = "inject"
)

// These give the operator a reason to look at a control, and leave its content as it is.
const (
	// Resync has the recorder send the control, its companions and its children once more, unchanged.
	Resync Action = "resync"
	// NewVersion gives it another resourceVersion, for a client that may drop a Resync as an event that it has seen.
	NewVersion Action = "new-version"
	// Unrelated begins a round of changes to objects that have nothing to do with the control.
	Unrelated Action = "unrelated"
	// Disturb has the recorder send an old event, or ends a disturbance.
	Disturb Action = "disturb"
)

// These mark a moment, and send nothing.
const (
	// Measure ends a series.
	Measure Action = "measure"
	// Due marks that the operator has had its time to deal with the copy's last step.
	Due Action = "due"
	// HandOver marks a control that the earlier release has brought to its working state and to rest.
	HandOver Action = "hand-over"
	// VersionCopied marks that the operator has put a NewVersion into the control's objects. For it, that was a change.
	VersionCopied Action = "version-copied"
)

// UnrelatedRounds is how many Unrelated rounds must each draw a list. A series ends with the first that draws none.
const UnrelatedRounds = 6

// Sends reports whether the action is a request. The others mark a moment.
func (a Action) Sends() bool {
	// The last two are of format 1.
	return a != Measure && a != Due && a != HandOver && a != VersionCopied && a != "caught-up" && a != "compare"
}

// IsChurn reports whether the action begins a round that leaves the control's content alone.
func (a Action) IsChurn() bool { return a == RelatedRound || a == MetadataRound }

// BeginsRound reports whether the action begins a round of any series.
func (a Action) BeginsRound() bool { return a == SeriesEdit || a.IsChurn() }
