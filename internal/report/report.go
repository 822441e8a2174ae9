// Package report presents a judgement: on the console, as JSON, JUnit, Markdown and a page.
package report

import (
	"regexp"
	"strings"
	"time"
	"unicode"

	"github.com/handsoff-e2e/handsoff/internal/base/lists"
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
	Version  int    `json:"version"`
	Operator string `json:"operator"`
	Profile  string `json:"profile"`
	// Flags are those that overrode the profile.
	Flags   []string `json:"flags,omitempty"`
	Cluster string   `json:"cluster,omitempty"`
	// Seed decided the faults of the deep checks.
	Seed uint64 `json:"seed,omitempty"`
	// Provider and KubernetesVersion are known once the cluster is up.
	Provider          string     `json:"provider,omitempty"`
	KubernetesVersion string     `json:"kubernetesVersion,omitempty"`
	Started           time.Time  `json:"started"`
	Seconds           float64    `json:"seconds"`
	Peaks             size.Peaks `json:"peaks"`
	judge.Judgement

	// Complete says that the run came to its end, and that this is its last report. Only that can be a baseline.
	Complete bool `json:"complete"`
	// Watches has the kind of each.
	Watches []string          `json:"watches"`
	Reached []evidence.Extent `json:"reached"`
	Clock   Clock             `json:"clock"`
	// LongestWatchedSeconds is the longest life of one of the operator's processes.
	LongestWatchedSeconds float64     `json:"longestWatchedSeconds"`
	Baseline              *Comparison `json:"baseline,omitempty"`
	// Verbose has the console give every cause in full, and a line for each check.
	Verbose bool `json:"-"`

	// charged holds every object with a finding, also past those that are listed.
	charged map[rule.Object]bool
	// secrets is nil for a saved ledger, which is masked already.
	secrets *redact.Secrets
}

// Clock is the operator's. The run's and the checks' own Seconds are real, and all other times are on this.
type Clock struct {
	Moved bool `json:"moved"`
	// Seconds is how much of its time passed.
	Seconds float64 `json:"seconds"`
	// Obstacle says why it was not moved, or not for all of limits.idle.
	Obstacle string `json:"obstacle,omitempty"`
}

// Check is the verdict on one.
type Check = judge.Result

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
	seed, _ := h.Phase(ledger.PhaseSeed)
	report := Report{
		Version: formatVersion, Judgement: judge.Judge(h), Peaks: size.PeaksOf(h), Reached: evidence.Extents(h),
		Operator: h.Operator, Profile: h.Profile, Flags: h.Flags, Seed: h.Seed,
		Cluster: seed.Entry.Detail, Provider: h.Cluster.Provider, KubernetesVersion: h.Cluster.Version,
		Started: h.Started, Seconds: seconds(h.Last.Real()), LongestWatchedSeconds: seconds(h.LongestWatched()),
		Clock:   Clock{Moved: h.Last.Ahead > 0, Seconds: seconds(h.Last.At), Obstacle: h.Clock.Obstacle},
		Watches: lists.Map(h.Policy.Watches, func(watch policy.Watch) string { return watch.Kind }),
		charged: map[rule.Object]bool{},
	}
	if baseline := h.Policy.Baseline; baseline != nil {
		report.Baseline = &Comparison{File: baseline.File, Measures: baseline.Measures, Gone: report.Gone, GoneWrites: report.GoneWrites}
	}
	for i := range report.Causes {
		cause := &report.Causes[i]
		cause.FindingCount, cause.Findings = len(cause.Findings), kept(cause.Findings)
	}
	for i := range report.Checks {
		check := &report.Checks[i]
		for _, finding := range check.Findings {
			report.charged[finding.Object] = true
		}
		check.FindingCount, check.Findings = len(check.Findings), kept(check.Findings)
		check.Warnings, check.Known, check.Waived = kept(check.Warnings), kept(check.Known), kept(check.Waived)
	}
	return report
}

func seconds(length time.Duration) float64 { return length.Round(time.Millisecond).Seconds() }

func kept(findings []rule.Finding) []rule.Finding { return lists.First(findings, findingsKept) }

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
