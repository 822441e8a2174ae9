// Package writes has Gomega matchers for what an operator wrote.
//
// A [List] comes from framework.Outcome.Writes inside a check, or from [Read] after a run.
package writes

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/dustin/go-humanize/english"

	"github.com/handsoff-e2e/handsoff/internal/judge"
	"github.com/handsoff-e2e/handsoff/internal/judge/rule"
	"github.com/handsoff-e2e/handsoff/internal/ledger"
	"github.com/handsoff-e2e/handsoff/internal/ledger/history"
	"github.com/handsoff-e2e/handsoff/internal/ledger/policy"
	"github.com/handsoff-e2e/handsoff/internal/report"
	"github.com/handsoff-e2e/handsoff/internal/report/writeview"
)

// Write is one write by the operator under test, whether it succeeded, was refused or
// changed nothing. A deletecollection is one for each object that it hit.
type Write struct {
	// Line is the request's line in ledger.jsonl.
	Line int
	// At counts from the start of the run.
	At time.Duration
	// Verb is create, update, patch, apply, delete or deletecollection.
	Verb                         string
	Group, Resource, Subresource string
	Namespace, Name              string
	// Bytes is the length of the body as sent. Status is the answer's, or 0 while there is none.
	Bytes, Status int
	// Changed holds a JSON pointer for each field that changed. A write that creates or
	// deletes, or whose result was not seen, has the empty pointer: the whole object.
	Changed []string
	// Effect says the same for people, in words that may change.
	Effect string
	// Check is the id of the check whose object the write concerns, if any.
	Check string
}

func (w Write) ref() ledger.Ref {
	return ledger.Ref{Group: w.Group, Resource: w.Resource, Namespace: w.Namespace, Name: w.Name}
}

// String is the write's line in a timeline.
func (w Write) String() string {
	resource := strings.TrimSuffix(w.ref().GroupResource().String()+"/"+w.Subresource, "/")
	return report.Printable(fmt.Sprintf("%.3fs  %s %s %s  %s -> %d  %s  (%s:%d)",
		w.At.Seconds(), strings.ToUpper(w.Verb), resource, w.ref().Path(), policy.Bytes(w.Bytes), w.Status, w.Effect, ledger.FileName, w.Line))
}

// List holds writes in the order in which they were sent.
type List []Write

// Read returns the writes of the run whose artifacts are in dir. If that run was cut short or
// is inconclusive, an error comes with them: that a write is absent then shows nothing.
func Read(dir string) (List, error) {
	file, err := os.Open(filepath.Join(dir, ledger.FileName))
	if err != nil {
		return nil, err
	}
	defer file.Close()
	h, err := history.Load(ledger.NewReader(file, file.Name()))
	if err != nil {
		return nil, err
	}
	var list List
	for _, each := range writeview.All(h) {
		list = append(list, Write(each))
	}
	if reason := lackOfEvidence(judge.Judge(h)); reason != "" {
		return list, fmt.Errorf("%s: the run lacks the evidence for a pass: %s", file.Name(), report.Printable(reason))
	}
	return list, nil
}

// lackOfEvidence passes over a rule that needs a new run, as an earlier release's ledger still has every write.
func lackOfEvidence(judgement judge.Judgement) string {
	if judgement.Reason != rule.NeedsNewRun {
		return judgement.Reason
	}
	for _, check := range judgement.Checks {
		if check.Verdict == judge.Inconclusive && check.Summary != rule.NeedsNewRun {
			return check.Summary
		}
	}
	return ""
}

// Where returns the writes that meet all of the conditions.
func (l List) Where(conditions ...Condition) List {
	var chosen List
	for _, w := range l {
		if meets(w, conditions) {
			chosen = append(chosen, w)
		}
	}
	return chosen
}

// A long timeline shows only so many of its first and its last writes.
const timelineHead, timelineTail = 15, 5

// GomegaString is the timeline, which any matcher prints when it fails on a List.
func (l List) GomegaString() string {
	lines := []string{english.Plural(len(l), "write", "")}
	for i, w := range l {
		if i < timelineHead || i >= len(l)-timelineTail {
			lines = append(lines, "  "+w.String())
		} else if i == timelineHead {
			lines = append(lines, fmt.Sprintf("  ... %d more", len(l)-timelineHead-timelineTail))
		}
	}
	return strings.Join(lines, "\n")
}
