// Package session connects checks to the runner, the one process that owns the
// cluster, the recorder and the ledger. It runs apart from the checks so that it
// can still clean up and report when they are killed.
package session

import (
	"time"

	"github.com/handsoff-e2e/handsoff/internal/judge/deep"
	"github.com/handsoff-e2e/handsoff/internal/profile"
)

// Config is what the runner is started with.
type Config struct {
	// Profile is a path, and ProfileAsGiven the one to show in a command that runs it again.
	Profile, ProfileAsGiven string
	Artifacts               string
	Overrides               profile.Overrides
	Checks                  []Check
	Deep                    Deep
	// RunLimit, if set, beats the profile's.
	RunLimit time.Duration
	// Verbose has the summary give a line for each check.
	Verbose bool
	// Baseline, if set, is the path of an earlier run's report.json.
	Baseline string
	// Refusal, if set, says what is wrong with the call. The runner then only reports that.
	Refusal string
	// Dir is private, and the runner removes it.
	Dir string
}

// Check is one of the suite's checks.
type Check struct {
	ID, Says string
	Selected bool
	// Named says that --only asks for it, or for its family.
	Named bool
}

// The runner's exit codes, which are those of `handsoff run`.
const (
	ExitPass         = 0
	ExitFail         = 1
	ExitUsage        = 2
	ExitInconclusive = 3
	ExitError        = 4
)

// Need is what a check requires of a watch. See framework.Need.
type Need int

// The needs.
const (
	Nothing Need = iota
	Decoys
	LastingDecoys
	Exits
	Writes
	LargeInput
	Neighbours
	Secrets
	Roles
	EarlierRelease
	// Whether a watch meets the rest is known only after the rehearsal.
	SeveralControls
	Children
	NamespacedChildren
	Pods
	Workloads
	Autoscaler
	Companions
	OwnNamespace
)

// Plan asks for a check's stages.
type Plan struct {
	Check string
	Need  Need
}

// StageID names one pass of a check: over one watch, with copies that can exist together.
type StageID struct {
	Check        string
	Need         Need
	Watch, Round int
}

// Verb is something that a stage can be asked to do. See framework.Stage.
type Verb string

// The verbs.
const (
	CreateDecoys            Verb = "create decoys"
	CreateControl           Verb = "create control"
	CreateLargeControl      Verb = "create large control"
	CreateBystanders        Verb = "create bystanders"
	CreateChildren          Verb = "create children"
	Seeded                  Verb = "seeded"
	Edit                    Verb = "edit"
	EditRepeatedly          Verb = "edit repeatedly"
	Annotate                Verb = "annotate"
	Unmatch                 Verb = "unmatch"
	BeginDeleting           Verb = "begin deleting"
	Delete                  Verb = "delete"
	AwaitNeighbours         Verb = "await neighbours"
	CreateMarkedControl     Verb = "create marked control"
	CreateContestedControl  Verb = "create contested control"
	PlantMarks              Verb = "plant marks"
	PlantUnknownFields      Verb = "plant unknown fields"
	EditWhenIdle            Verb = "edit when idle"
	EditSlowlyWhenIdle      Verb = "edit slowly when idle"
	ChangeWhileDown         Verb = "change while down"
	Inject                  Verb = "inject"
	CatchUp                 Verb = "catch up"
	Settle                  Verb = "settle"
	ChurnRelated            Verb = "churn related objects"
	ChurnMetadata           Verb = "churn metadata"
	Resync                  Verb = "resync"
	ChangeUnrelated         Verb = "change unrelated objects"
	CreateCollidingControls Verb = "create colliding controls"
	CreateNamesakes         Verb = "create namesakes"
	CreateSibling           Verb = "create a sibling"
	CreateInjectedControl   Verb = "create a control whose pods get a sidecar"
	CreateStarvedControls   Verb = "create controls whose children are refused"
	Dismiss                 Verb = "dismiss"
	Autoscale               Verb = "autoscale"
	RolloutRestart          Verb = "restart a rollout"
	DeleteCompanions        Verb = "delete companions"
	DeleteNamespace         Verb = "delete a namespace"
	// Leave ends a stage's turn.
	Leave Verb = "leave"
)

// Call asks a stage to act on some of its objects, which are known by number.
type Call struct {
	Stage   StageID
	Verb    Verb
	Objects []int
	// Faults is for Inject.
	Faults deep.Kind
}

// Reply gives the objects that a call made, and from Settle how the check stands.
type Reply struct {
	Objects []int
	// Findings is the text of what the check is charged with.
	Findings string
	// Missing names the evidence that did not come.
	Missing string
}

// Ending says how a check ended.
type Ending struct {
	Check string
	// Failure is a failed assertion of the check's own, and Crash anything worse.
	Failure, Crash string
}
