// Package report presents a judgement: on the console, as JSON, JUnit, Markdown and a page.
package report

import (
	"regexp"
	"strings"
	"time"
	"unicode"

	"github.com/handsoff-e2e/handsoff/internal/base/redact"
	"github.com/handsoff-e2e/handsoff/internal/judge"
	"github.com/handsoff-e2e/handsoff/internal/judge/evidence"
	"github.com/handsoff-e2e/handsoff/internal/judge/rule"
	"github.com/handsoff-e2e/handsoff/internal/judge/rules/size"
	"github.com/handsoff-e2e/handsoff/internal/ledger"
	"github.com/handsoff-e2e/handsoff/internal/ledger/history"
	"github.com/handsoff-e2e/handsoff/internal/ledger/policy"
)

const (
	formatVersion = 1
	// findingsKept bounds each check's list. The ledger has the rest.
	findingsKept = 200
)

// Report is the content of report.json.
type Report struct {
	Version  int           `json:"version"`
	Verdict  judge.Verdict `json:"verdict"`
	Reason   string        `json:"reason,omitempty"`
	reasonIs judge.Verdict
	// charged holds every object with a finding, also past those that are listed.
	charged map[rule.Object]bool
	// secrets is nil for a saved ledger, which is masked already.
	secrets *redact.Secrets

	Operator string `json:"operator"`
	Profile  string `json:"profile"`
	// Flags are those that overrode the profile.
	Flags   []string `json:"flags,omitempty"`
	Cluster string   `json:"cluster,omitempty"`
	// Seed decided the faults of the deep checks.
	Seed uint64 `json:"seed,omitempty"`
	// Provider and KubernetesVersion are known once the cluster is up.
	Provider          string         `json:"provider,omitempty"`
	KubernetesVersion string         `json:"kubernetesVersion,omitempty"`
	Started           time.Time      `json:"started"`
	Seconds           float64        `json:"seconds"`
	Peaks             size.Peaks     `json:"peaks"`
	Refused           []string       `json:"refused,omitempty"`
	Notes             []string       `json:"notes,omitempty"`
	Chores            []judge.Result `json:"chores"`
	Checks            []Check        `json:"checks"`

	// Complete says that the run came to its end, and that this is its last report. Only that can be a baseline.
	Complete bool `json:"complete"`
	// Watches has the kind of each.
	Watches []string          `json:"watches"`
	Reached []evidence.Extent `json:"reached"`
	Clock   Clock             `json:"clock"`
	// LongestWatchedSeconds is the longest life of one of the operator's processes.
	LongestWatchedSeconds float64 `json:"longestWatchedSeconds"`
	WritesPerChange       int     `json:"writesPerChange"`
	Causes                []Cause `json:"causes"`
	// Writes counts those that the API server accepted, so that a later run can tell which kinds are gone.
	Writes []policy.WriteCount `json:"writes"`
	// Unjudged is what other rules find in the writes that fail scope, once those are known. A baseline needs it.
	Unjudged      []policy.Signature `json:"unjudged,omitempty"`
	UnusedWaivers []string           `json:"unusedWaivers,omitempty"`
	Baseline      *Comparison        `json:"baseline,omitempty"`

	// Verbose has the console give every cause in full, and a line for each check.
	Verbose bool `json:"-"`
}

// Clock is the operator's. The run's and the checks' own Seconds are real, and all other times are on this.
type Clock struct {
	Moved bool `json:"moved"`
	// Seconds is how much of its time passed.
	Seconds float64 `json:"seconds"`
	// Obstacle says why it was not moved, or not for all of limits.idle.
	Obstacle string `json:"obstacle,omitempty"`
}

// Check is a check's result, with the number of its findings before the list was cut.
type Check struct {
	judge.Result
	FindingCount int `json:"findingCount"`
}

// Cause is one, with the number of its findings before the list was cut.
type Cause struct {
	judge.Cause
	FindingCount int `json:"findingCount"`
}

// Last is New for a ledger that gets no more entries.
func Last(h *history.History) Report {
	report := New(h)
	_, judged := h.Phase(ledger.PhaseJudge)
	// A doubt about the run as a whole, such as its time limit, has kept the checks from their work.
	report.Complete = judged && !h.RemarksOn("").Has(ledger.Missing)
	return report
}

// New judges a ledger.
func New(h *history.History) Report {
	judgement := judge.Judge(h)
	seed, _ := h.Phase(ledger.PhaseSeed)
	report := Report{
		Version: formatVersion, Verdict: judgement.Verdict, Reason: judgement.Reason, reasonIs: judgement.ReasonIs, Notes: judgement.Notes,
		Operator: h.Operator, Profile: h.Profile, Flags: h.Flags, Seed: h.Seed, Cluster: seed.Entry.Detail, Peaks: size.PeaksOf(h),
		Provider: h.Cluster.Provider, KubernetesVersion: h.Cluster.Version, Chores: judgement.Chores,
		Refused: judgement.Refused, Started: h.Started, Seconds: h.Last.Real().Round(time.Millisecond).Seconds(),
	}
	report.Reached, report.LongestWatchedSeconds = evidence.Extents(h), h.LongestWatched().Round(time.Millisecond).Seconds()
	report.Clock = Clock{Moved: h.Last.Ahead > 0, Seconds: h.Last.At.Round(time.Millisecond).Seconds(), Obstacle: h.Clock.Obstacle}
	report.WritesPerChange, report.UnusedWaivers = judgement.WritesPerChange, judgement.UnusedWaivers
	for _, watch := range h.Policy.Watches {
		report.Watches = append(report.Watches, watch.Kind)
	}
	report.Unjudged = judgement.Unjudged
	report.Writes = judge.CountWrites(h)
	if baseline := h.Policy.Baseline; baseline != nil {
		report.Baseline = &Comparison{File: baseline.File, Measures: baseline.Measures, Gone: judgement.Gone}
		report.Baseline.GoneWrites = judge.GoneWrites(h, report.Writes)
	}
	report.Causes = make([]Cause, len(judgement.Causes))
	for i, cause := range judgement.Causes {
		report.Causes[i] = Cause{Cause: cause, FindingCount: len(cause.Findings)}
		report.Causes[i].Findings = kept(cause.Findings)
	}
	report.charged = map[rule.Object]bool{}
	for _, result := range judgement.Checks {
		for _, finding := range result.Findings {
			report.charged[finding.Object] = true
		}
		check := Check{Result: result, FindingCount: len(result.Findings)}
		check.Findings, check.Warnings, check.Known, check.Waived = kept(check.Findings), kept(check.Warnings), kept(check.Known), kept(check.Waived)
		report.Checks = append(report.Checks, check)
	}
	return report
}

func kept(findings []rule.Finding) []rule.Finding { return findings[:min(len(findings), findingsKept)] }

// Masked returns the report of a live run, whose History holds names as they are, fit to be published.
func (r Report) Masked(secrets *redact.Secrets) Report {
	r.secrets = secrets
	return masked(r, secrets)
}

func masked[T any](content T, secrets *redact.Secrets) T {
	if secrets == nil {
		return content
	}
	return redact.Rewrite(content, func(field redact.Field, text string) string {
		if field.IsEnum() {
			return text
		}
		return secrets.Alias(text)
	})
}

var escapeSequence = regexp.MustCompile(`\x1b\[[0-?]*[ -/]*[@-~]`)

// Printable drops colours and control characters, which an operator's log may hold, and which neither a terminal nor XML should get.
func Printable(text string) string {
	return strings.Map(func(char rune) rune {
		if char != '\n' && char != '\t' && unicode.IsControl(char) {
			return -1
		}
		return char
	}, escapeSequence.ReplaceAllString(text, ""))
}
