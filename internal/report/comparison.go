package report

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/handsoff-e2e/handsoff/internal/judge"
	"github.com/handsoff-e2e/handsoff/internal/ledger"
	"github.com/handsoff-e2e/handsoff/internal/ledger/policy"
)

// Comparison is what a report says of its baseline.
type Comparison struct {
	File     string          `json:"file"`
	Measures policy.Measures `json:"measures"`
	// Gone are its causes that this run looked for and did not find.
	Gone []policy.KnownCause `json:"gone,omitempty"`
	// GoneWrites are the kinds of write that it has, and this run has not.
	GoneWrites []policy.WriteCount `json:"goneWrites,omitempty"`
}

func (r Report) measures() policy.Measures {
	return policy.Measures{
		PatchBytes: r.Peaks.PatchBytes, UpdateBytes: r.Peaks.UpdateBytes, AnnotationBytes: r.Peaks.AnnotationBytes, WritesPerChange: r.WritesPerChange,
	}
}

// Figure is one of a run's measures, beside the baseline's.
type Figure struct{ Name, Now, Was string }

// Figures has no Was in a run with no baseline.
func (r Report) Figures() []Figure {
	figures := figuresOf(r.measures())
	if r.Baseline != nil {
		for i, was := range figuresOf(r.Baseline.Measures) {
			figures[i].Was = was.Now
		}
	}
	return figures
}

func figuresOf(m policy.Measures) []Figure {
	return []Figure{
		{Name: "largest patch", Now: formatBytes(m.PatchBytes)},
		{Name: "largest create or update", Now: formatBytes(m.UpdateBytes)},
		{Name: "annotations on an object", Now: formatBytes(m.AnnotationBytes)},
		{Name: "writes per change", Now: fmt.Sprint(m.WritesPerChange)},
	}
}

// StaleLines points out what the profile and the baseline have, and this run did not find.
func (r Report) StaleLines() (lines []Line) {
	remedy, where := "renew the baseline, or it may come back unseen", ""
	if slices.ContainsFunc(r.Checks, isLeftOut) {
		// One check's objects may show another's finding.
		remedy, where = "a check that was not selected may still find it", " in the checks that were selected"
	}
	if r.Baseline != nil {
		for _, gone := range r.Baseline.Gone {
			lines = append(lines, Line{"gone", gone.ID + " " + gone.Says + "; " + remedy})
		}
		for _, gone := range r.Baseline.GoneWrites {
			text := fmt.Sprintf("%s: %d in the baseline, and none%s; has %s stopped doing that work?",
				judge.DescribeWrite(gone.WriteKind), gone.Count, cmp.Or(where, " now"), r.Operator)
			lines = append(lines, Line{"gone", text})
		}
	}
	for _, waiver := range r.UnusedWaivers {
		lines = append(lines, Line{"unused", "this waiver matched nothing" + where + ": " + waiver})
	}
	return lines
}

// isLeftOut is true of a check that a run makes by default, and this one did not.
func isLeftOut(check Check) bool {
	return check.Summary == ledger.NotSelected && ledger.FamilyOf(check.ID) != "deep"
}
