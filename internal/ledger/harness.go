package ledger

import (
	"time"

	"github.com/handsoff-e2e/handsoff/internal/base/pointer"
)

// Phase marks the start of a part of the run, which lasts until the next one starts.
type Phase struct {
	Name string `json:"name"`
	// Detail is for people, such as the cluster's version.
	Detail string `json:"detail,omitempty"`
}

// The phases, in order. PhaseEarlier interrupts PhaseSeed for an earlier release. PhaseAct comes again after a Refutation,
// and PhaseConfirm replays the scenarios of findings in doubt. PhaseIdle follows each. A ledger that lacks the last was cut short.
const (
	PhaseCluster = "cluster"
	PhaseSeed    = "seed"
	PhaseEarlier = "earlier"
	PhaseStart   = "start"
	PhaseAct     = "act"
	PhaseIdle    = "idle"
	PhaseRestart = "restart"
	PhaseConfirm = "confirm"
	PhaseDeep    = "deep"
	PhaseTimers  = "timers"
	PhaseJudge   = "judge"
)

// Process records a change in an operator's life.
type Process struct {
	Operator string       `json:"operator"`
	Event    ProcessEvent `json:"event"`
	// Detail says how it exited, or which request shows that it survived.
	Detail  string `json:"detail,omitempty"`
	LogTail string `json:"logTail,omitempty"`
	// Earlier marks the release that the operator under test takes over from.
	Earlier bool `json:"earlier,omitempty"`
}

// ProcessEvent is what happened to a process.
type ProcessEvent string

// Stopped is the harness's doing, and Exited the operator's own.
// Survived says that it made a request after it had been stopped.
const (
	Started  ProcessEvent = "started"
	Stopped  ProcessEvent = "stopped"
	Exited   ProcessEvent = "exited"
	Survived ProcessEvent = "survived"
)

// One of these follows an exit after which the run goes on: it was right, or the inputs that may have caused it are taken away.
const (
	ExitExpected ProcessEvent = "exit-expected"
	ExitHandled  ProcessEvent = "exit-handled"
)

// Copy announces a control or a decoy, before it is created.
type Copy struct {
	Token string `json:"token"`
	// Check is empty for a control that serves the run as a whole.
	Check  string `json:"check,omitempty"`
	Watch  int    `json:"watch"`
	Role   Role   `json:"role"`
	Object Ref    `json:"object"`
	// Why says how a decoy fails the filter.
	Why string `json:"why,omitempty"`
	// NamesakeOf is the token of the control whose name it bears, in another namespace.
	NamesakeOf string `json:"namesakeOf,omitempty"`
}

// Role is what a copy is for.
type Role string

// LargeControl is a control that holds a large input.
const (
	Control      Role = "control"
	LargeControl Role = "large-control"
	Decoy        Role = "decoy"
)

// Place announces any other object that the harness is about to create.
type Place struct {
	Object Ref  `json:"object"`
	Part   Part `json:"part"`
	// Token names the copy that the object belongs to, if any.
	Token string `json:"token,omitempty"`
}

// Part is the part that an object plays.
type Part string

// The parts.
const (
	Self      Part = "self"
	Companion Part = "companion"
	// Child is planted under a decoy, and looks like another controller's.
	Child Part = "child"
	// Lookalike is planted under a decoy, and looks like the operator's own child.
	Lookalike Part = "lookalike"
	// Installed comes from `setup` or `rbac`, or is a companion that copies share.
	Installed Part = "installed"
	Bystander Part = "bystander"
)

// Step is something that the harness did to an object.
type Step struct {
	Action Action `json:"action"`
	Object Ref    `json:"object"`
	// Began is the last entry before the step was sent. A reaction may be recorded before the step is.
	Began           int    `json:"began"`
	ResourceVersion uint64 `json:"resourceVersion,omitempty"`
	// Field is set where the step gave a copy's `change` field its next value.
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

// The actions.
const (
	Create Action = "create"
	Edit   Action = "edit"
	// SeriesEdit is one of the edits over which sizes must level off, and Measure ends them.
	SeriesEdit Action = "series-edit"
	Measure    Action = "measure"
	// TimerRound is no step. It names a series of skips.
	TimerRound Action = "timer"
	// Unmatch takes a control out of the filter.
	Unmatch Action = "unmatch"
	Delete  Action = "delete"
	// Plant writes as another controller would, and Interpose does so while the recorder holds one of the operator's writes.
	Plant     Action = "plant"
	Interpose Action = "interpose"
	// Rehearsal is an edit that shows what to expect for a DownEdit.
	Rehearsal Action = "rehearsal"
	// SlowEdit is an edit after which the recorder holds back replies, and DownEdit one made while the operator is stopped.
	SlowEdit Action = "slow-edit"
	DownEdit Action = "down-edit"
	// Due marks that the operator has had its time to deal with the copy's last step.
	Due Action = "due"
	// HandOver marks a control that the earlier release has brought to its working state and to rest.
	HandOver Action = "hand-over"
)

// Sends reports whether the action is a request. The others mark a moment.
func (a Action) Sends() bool {
	// The last two are of format 1.
	return a != Measure && a != Due && a != HandOver && a != VersionCopied && a != "caught-up" && a != "compare"
}

// Evidence records that the conditions for a pass held, for a check or for a phase.
type Evidence struct {
	Check string `json:"check,omitempty"`
	Watch int    `json:"watch"`
	// Delivered and Filtered count the excluded objects that reached the
	// operator, and those that its own selectors kept from it.
	Delivered int `json:"delivered"`
	Filtered  int `json:"filtered"`
	// Reaction is how long the operator took over the control.
	Reaction time.Duration `json:"reaction"`
}

// Remark is the harness's word on a check or a set-up step, or with no Check on the whole run.
type Remark struct {
	Check string     `json:"check,omitempty"`
	Kind  RemarkKind `json:"kind"`
	Text  string     `json:"text,omitempty"`
}

// The steps that set a run up and tear it down, in order. A Remark names one as it would a check.
const (
	ClusterUp        = "handsoff/cluster-up"
	OperatorDeployed = "handsoff/operator-deployed"
	LogDump          = "handsoff/log-dump"
	ClusterDown      = "handsoff/cluster-down"
)

// NotSelected is the reason for skipping a check that the user did not ask for.
const NotSelected = "not selected"

// RemarkKind says how a Remark bears on a verdict.
type RemarkKind string

// The kinds of remark.
const (
	Note    RemarkKind = "note"
	Warning RemarkKind = "warning"
	// Skipped says that the check did not run, or not for one watch.
	Skipped RemarkKind = "skipped"
	// Waived says that the check is skipped with its findings, by the profile or for what the cluster lacks.
	Waived RemarkKind = "waived"
	// Missing names a piece of evidence that did not come.
	Missing RemarkKind = "missing"
	// Failed is an assertion of the spec's own.
	Failed RemarkKind = "failed"
	// Error is a failure of the harness or the cluster.
	Error RemarkKind = "error"
	// NotExercised says why the situation that the check is about did not arise.
	NotExercised RemarkKind = "not-exercised"
	// ShownAgain says that a replay of the check's findings went through to its end.
	ShownAgain RemarkKind = "shown-again"
	// Began and Ended enclose a check's scenario, or such a step.
	Began RemarkKind = "began"
	Ended RemarkKind = "ended"
)
