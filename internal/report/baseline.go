package report

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/handsoff-e2e/handsoff/internal/base/redact"
	"github.com/handsoff-e2e/handsoff/internal/base/yamlfile"
	"github.com/handsoff-e2e/handsoff/internal/judge"
	"github.com/handsoff-e2e/handsoff/internal/judge/rule"
	"github.com/handsoff-e2e/handsoff/internal/ledger/policy"
)

// Earlier is the report that `--baseline` names.
type Earlier struct {
	File   string
	Report Report
}

// ReadEarlier refuses all but the whole report of a run that came to its end.
func ReadEarlier(file string) (Earlier, error) {
	if info, err := os.Stat(file); err == nil && info.IsDir() {
		return Earlier{}, baselineError(file, "it is a folder; name the %s in it", jsonFile)
	}
	text, err := yamlfile.ReadText(file)
	if err != nil {
		return Earlier{}, fmt.Errorf("--baseline %w", err)
	}

	earlier := Earlier{File: file}
	err = json.Unmarshal(text, &earlier.Report)
	if earlier.Report.Writes == nil {
		earlier.Report.upgrade()
	}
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

// ErrOwnReport refuses a baseline that is about to be replaced. Its callers leave the folder as it is, or the baseline would be lost.
var ErrOwnReport = errors.New("the next report replaces this file, so a retry would know every new cause; " +
	"copy it out of the artifacts folder, and name the copy")

// RefuseOwnReport returns ErrOwnReport if the baseline is the report in an artifacts folder, by whatever path.
func RefuseOwnReport(baseline, artifacts string) error {
	if IsReportIn(baseline, artifacts) {
		return fmt.Errorf("--baseline %s: %w", baseline, ErrOwnReport)
	}
	return nil
}

// IsReportIn reports whether a file is the report.json of a folder.
func IsReportIn(file, dir string) bool {
	given, givenErr := os.Stat(file)
	own, ownErr := os.Stat(filepath.Join(dir, jsonFile))
	return givenErr == nil && ownErr == nil && os.SameFile(given, own)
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
	known := judge.AsKnown(e.Report.Causes)
	baseline := policy.Baseline{Causes: known, Unjudged: e.Report.Unjudged, Measures: e.Report.measures(), Writes: e.Report.Writes}
	baseline = redact.Rewrite(baseline, func(_ redact.Field, text string) string { return rule.WithoutAliases(text) })
	baseline.File = e.File
	return &baseline, nil
}

func baselineError(file, format string, args ...any) error {
	return fmt.Errorf("--baseline %s: %s", file, fmt.Sprintf(format, args...))
}
