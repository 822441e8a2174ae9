// Package session starts the runner, the one process that owns the
// cluster, the recorder and the ledger. It runs apart from its owner so that it
// can still clean up and report when that is killed.
package session

import (
	"time"

	"github.com/handsoff-e2e/handsoff/internal/profile"
	"github.com/handsoff-e2e/handsoff/internal/report"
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
	// Procs is how many checks may act at once, or 0 for any number.
	Procs int
	// Verbose has the summary give a line for each check.
	Verbose bool
	// Baseline, if set, is the path of an earlier run's report.json.
	Baseline string
	// Earlier is its content, which Open reads.
	Earlier *report.Earlier
	// Refusal, if set, says what is wrong with the call. The runner then only reports that.
	Refusal string
	// Dir is private, and the runner removes it.
	Dir string
}

// Check is one of the suite's checks.
type Check struct {
	ID, Says string
	Selected bool
	// Own says that a user wrote it, so that its code is in the process that opens the Session.
	Own bool
}

// The runner's exit codes, which are those of `handsoff run`.
const (
	ExitPass         = 0
	ExitFail         = 1
	ExitUsage        = 2
	ExitInconclusive = 3
	ExitError        = 4
)
