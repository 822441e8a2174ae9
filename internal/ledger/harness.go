package ledger

import "time"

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

// The last three meet a situation in which they need not reach their working state.
const (
	Control Role = "control"
	Decoy   Role = "decoy"
	// LargeControl holds a large input.
	LargeControl Role = "large-control"
	// HinderedControl finds its name, or a child's, in use.
	HinderedControl Role = "hindered-control"
	// StarvedControl has the creation of one kind of child refused to the end of the run.
	StarvedControl Role = "starved-control"
	// VariedControl is another input than the sample, which the operator may decline to serve.
	VariedControl Role = "varied-control"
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
	// Foreign is someone else's object, under the name that a child of the copy would have.
	Foreign Part = "foreign"
)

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
