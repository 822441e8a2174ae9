// Package rule has the types that a check's rule is written with, and the words that rules share.
package rule

import (
	"fmt"
	"time"

	"github.com/dustin/go-humanize/english"

	"github.com/handsoff-e2e/handsoff/internal/ledger/policy"
)

// Check is all that the judge knows of one check. Its scenario is in suites/scenarios, with the same ID.
type Check struct {
	ID string
	// Rule finds what fails the check, or warns.
	Rule Rule
	// Pass words what a pass rests on. The default says how many decoys were left alone.
	Pass func(run *Run, held Evidence) string
	// NotExercised gives the reasons why a pass would show nothing. Any of them turns it into a skip.
	NotExercised func(run *Run, id string) []string
	// Doubt says what makes this check inconclusive beyond the evidence that all need, or returns "".
	Doubt func(run *Run) string
	// Exceptions lists what the profile declares, and the rule would otherwise object to.
	Exceptions func(policy.Policy) []Exception
	// NeedsRounds says that its rule compares what the operator does from one rest to the next. It cannot judge a ledger of format 1.
	NeedsRounds bool
	// NeedsGarbageCollection has it skipped if a child of its control has a finalizer, and no controller deletes that child.
	NeedsGarbageCollection bool
	// Situation words what its scenario brings about, as in "with its namespace deleted".
	// What other rules find only there is reported under this check.
	Situation string
}

// NeedsNewRun is the doubt of a check that needs rounds, on a ledger that has none.
const NeedsNewRun = "its rule needs a new run: an earlier release wrote this ledger, and recorded no rounds"

// Rule is a pure function of the ledger. A finding that names no check is charged to the one that has the rule.
type Rule func(run *Run) []Finding

// Says is a Pass whose words are always the same.
func Says(text string) func(*Run, Evidence) string {
	return func(*Run, Evidence) string { return text }
}

// Family is the checks whose ids start with one word.
type Family struct {
	Name   string
	Checks []Check
	// Rule is one that several of them share. Each of its findings names its check.
	Rule Rule
	// NeedsDeletionsToFinish says that waiting for a deletion which never ends would break its rules.
	NeedsDeletionsToFinish bool
}

// Evidence sums up what the runner has shown for one check.
type Evidence struct {
	Check string
	// Delivered and Filtered are as in ledger.Evidence.
	Delivered, Filtered int
	// Watched is how long the run went on from the start of its scenario.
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
