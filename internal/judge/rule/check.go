// Package rule has the types that a check's rule is written with, and the words that rules share.
package rule

import (
	"fmt"
	"slices"
	"time"

	"github.com/dustin/go-humanize/english"

	"github.com/handsoff-e2e/handsoff/internal/ledger/policy"
)

// Check is all that the judge knows of one check. Its action is under suites/, with the same ID.
type Check struct {
	ID string
	// Rule finds what fails the check, or warns.
	Rule Rule
	// Pass words what a pass rests on. The default says how many decoys were left alone.
	Pass func(run *Run, held Evidence) string
	// NotExercised gives the reasons why a pass would show nothing. Any of them turns it into a warning.
	NotExercised func(run *Run, id string) []string
	// Doubt says what makes this check inconclusive beyond the evidence that all need, or returns "".
	Doubt func(run *Run) string
	// Exceptions lists what the profile declares, and the rule would otherwise object to.
	Exceptions func(policy.Policy) []Exception
	// Measures are plotted from run to run, as properties of its JUnit case.
	Measures func(run *Run) []Measure
	Needs    Need
	// RestsOnTiming says that a slow moment could cause a finding. In v2 that must then be shown again.
	RestsOnTiming bool
	// Situation words what the check brings about, as in "with its namespace deleted". It is then
	// charged with what the other rules find on its controls, and on no ordinary one.
	Situation string
}

// Rule is a pure function of the ledger. A finding that names no check is charged to the one that has the rule.
type Rule func(run *Run) []Finding

// Only is the part of a rule for several checks that it charges to one of them.
func Only(id string, shared Rule) Rule {
	return func(run *Run) []Finding {
		return slices.DeleteFunc(slices.Clone(shared(run)), func(finding Finding) bool { return finding.Check != id })
	}
}

// Says is a Pass whose words are always the same.
func Says(text string) func(*Run, Evidence) string {
	return func(*Run, Evidence) string { return text }
}

// Family is the checks whose ids start with one word.
type Family struct {
	Name   string
	Checks []Check
	// AnyCheck has the Rule and the NotExercised that follow a copy to whichever check made it, a user's too.
	AnyCheck Check
	// UserCheck stands for a check that a user adds to the family.
	UserCheck Check
	// NeedsDeletionsToFinish says that waiting for a deletion which never ends would break its rules.
	NeedsDeletionsToFinish bool
	// AddedInV2 says that a v1 profile runs its checks only where they are asked for.
	AddedInV2 bool
}

// Need is something without which a check cannot pass, and that only the runner or the cluster can provide.
type Need int

const (
	// Rest makes the check inconclusive if the operator neither comes to rest nor is known to loop.
	Rest Need = iota + 1
	// AggregatedRoles has it skipped if the operator holds such a role, and no controller fills that.
	AggregatedRoles
	// GarbageCollection has it skipped if a child of its control has a finalizer, and no controller deletes that child.
	GarbageCollection
	// EarlierRelease has it run where the profile names one, in v1 too.
	EarlierRelease
)

// Evidence sums up what the runner has shown for one check.
type Evidence struct {
	Check string
	// Delivered and Filtered are as in ledger.Evidence.
	Delivered, Filtered int
	// Watched is how long the run went on afterwards.
	Watched time.Duration
}

// Unwritten words a pass for excluded objects, which noun names.
func (e Evidence) Unwritten(noun string) string {
	var reach string
	switch {
	case e.Filtered == 0 && e.Delivered == 0:
		return fmt.Sprintf("no %s written in %.1f s", noun, e.Watched.Seconds())
	case e.Filtered == 0:
		reach = english.Plural(e.Delivered, noun, "") + " delivered"
	case e.Delivered == 0:
		reach = english.Plural(e.Filtered, noun, "") + " outside its selectors"
	default:
		reach = fmt.Sprintf("%s delivered and %d outside its selectors", english.Plural(e.Delivered, noun, ""), e.Filtered)
	}
	return fmt.Sprintf("%s, none written in %.1f s", reach, e.Watched.Seconds())
}

// Measure is a number that says how close a pass came to a limit.
type Measure struct {
	Name  string
	Value int
}

// Exception is something that the profile declares, and that a check would otherwise object to.
type Exception struct {
	// Key is where the profile has it, and Entry what it says.
	Key    string `json:"key"`
	Entry  string `json:"entry"`
	Reason string `json:"reason,omitempty"`
}

func (e Exception) String() string {
	if e.Reason == "" {
		return e.Key + ": " + e.Entry
	}
	return e.Key + ": " + e.Entry + " (" + e.Reason + ")"
}
