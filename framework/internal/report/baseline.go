package report

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/handsoff-e2e/handsoff/framework/internal/judge"
	"github.com/handsoff-e2e/handsoff/framework/internal/ledger"
	"github.com/handsoff-e2e/handsoff/framework/internal/ledger/policy"
)

// Earlier is the report that `--baseline` names.
type Earlier struct {
	File   string
	Report Report
}

// Comparison is what a report says of its baseline.
type Comparison struct {
	File     string          `json:"file"`
	Measures policy.Measures `json:"measures"`
	// Gone are its causes that this run looked for and did not find.
	Gone []policy.KnownCause `json:"gone,omitempty"`
}

// ReadEarlier refuses all but the whole report of a run that came to its end.
func ReadEarlier(file string) (Earlier, error) {
	if info, err := os.Stat(file); err == nil && info.IsDir() {
		return Earlier{}, baselineError(file, "it is a folder; name the %s in it", jsonFile)
	}
	text, err := os.ReadFile(file)
	if cause, isPathError := errors.AsType[*fs.PathError](err); isPathError {
		return Earlier{}, baselineError(file, "%v", cause.Err)
	} else if err != nil {
		return Earlier{}, baselineError(file, "%v", err)
	}

	earlier := Earlier{File: file}
	err = json.Unmarshal(text, &earlier.Report)
	syntax, isBroken := errors.AsType[*json.SyntaxError](err)
	switch report := earlier.Report; {
	case len(text) == 0:
		return Earlier{}, baselineError(file, "it is empty")
	case isBroken && text[0] == '{' && strings.Contains(syntax.Error(), "unexpected end"):
		return Earlier{}, baselineError(file, "it is cut short, after %d bytes", len(text))
	case err != nil:
		return Earlier{}, baselineError(file, "it is not the %s of a run: %v", jsonFile, err)
	case report.Version == 0 || report.Verdict == "":
		return Earlier{}, baselineError(file, "it is not the %s of a run", jsonFile)
	case report.Version > formatVersion:
		return Earlier{}, baselineError(file, "it has format %d, and this handsoff reads format %d", report.Version, formatVersion)
	case report.Causes == nil:
		return Earlier{}, baselineError(file, "an earlier handsoff wrote it, with no causes; `handsoff report DIR` writes it anew from that run's ledger")
	case !report.Complete:
		reason, _, _ := strings.Cut(report.Reason, "\n")
		return Earlier{}, baselineError(file, "its run was cut short: %s", reason)
	}
	return earlier, nil
}

// For makes it the baseline of a run, unless it is another operator's.
func (e Earlier) For(operator string, watches []policy.Watch) (*policy.Baseline, error) {
	if e.Report.Operator != operator {
		return nil, baselineError(e.File, "it is the report on %q, and this operator is %q", e.Report.Operator, operator)
	}
	// A profile need not name its operator.
	if !slices.ContainsFunc(watches, func(watch policy.Watch) bool { return slices.Contains(e.Report.Watches, watch.Kind) }) {
		return nil, baselineError(e.File, "it is the report on an operator for %s, which this profile does not watch", strings.Join(e.Report.Watches, ", "))
	}
	var causes []judge.Cause
	for _, cause := range e.Report.Causes {
		causes = append(causes, cause.Cause)
	}
	return &policy.Baseline{File: e.File, Causes: judge.AsKnown(causes), Unjudged: e.Report.Unjudged, Measures: e.Report.measures()}, nil
}

func baselineError(file, format string, args ...any) error {
	return fmt.Errorf("--baseline %s: %s", file, fmt.Sprintf(format, args...))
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
	words := func(m policy.Measures) []string {
		size := func(bytes int) string { return policy.Bytes(bytes).String() }
		return []string{size(m.PatchBytes), size(m.UpdateBytes), size(m.AnnotationBytes), fmt.Sprint(m.WritesPerChange)}
	}
	var figures []Figure
	for i, name := range []string{"largest patch", "largest create or update", "annotations on an object", "writes per change"} {
		figures = append(figures, Figure{Name: name, Now: words(r.measures())[i]})
		if r.Baseline != nil {
			figures[i].Was = words(r.Baseline.Measures)[i]
		}
	}
	return figures
}

// StaleLines points out what the profile and the baseline still excuse, and this run did not find.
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
