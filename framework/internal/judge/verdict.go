package judge

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/handsoff-e2e/handsoff/framework/internal/judge/evidence"
	"github.com/handsoff-e2e/handsoff/framework/internal/ledger"
	"github.com/handsoff-e2e/handsoff/framework/internal/ledger/history"
)

// Verdict is the outcome of a run or of a check.
type Verdict string

// A run is never Warn or Skip.
const (
	Pass         Verdict = "pass"
	Fail         Verdict = "fail"
	Inconclusive Verdict = "inconclusive"
	Error        Verdict = "error"
	Warn         Verdict = "warn"
	Skip         Verdict = "skip"
)

// Judgement is the verdict on a whole ledger.
type Judgement struct {
	Verdict Verdict `json:"verdict"`
	// Reason says why the run as a whole is inconclusive or an error.
	Reason string `json:"reason,omitempty"`
	// ReasonIs says which of the two, since a finding outranks both in Verdict.
	ReasonIs Verdict  `json:"-"`
	Notes    []string `json:"notes,omitempty"`
	Chores   []Result `json:"chores"`
	Checks   []Result `json:"checks"`
}

// Result is the verdict on one check.
type Result struct {
	ID      string  `json:"id"`
	Says    string  `json:"says"`
	Verdict Verdict `json:"verdict"`
	// Summary is the evidence for a pass, the first finding of a failure, or what was missing.
	Summary    string      `json:"summary"`
	Findings   []Finding   `json:"findings"`
	Warnings   []Finding   `json:"warnings,omitempty"`
	Notes      []string    `json:"notes,omitempty"`
	Exceptions []Exception `json:"exceptions,omitempty"`
	Seconds    float64     `json:"seconds"`
	// Began says that its spec did.
	Began bool `json:"-"`
}

// Judge gives the verdict on a ledger, finished or not.
func Judge(h *history.History) Judgement {
	run := remarksOn(h, "")
	doubt := cmp.Or(evidence.Broken(h), run.first(ledger.Missing), evidence.Unexplained(h))
	failure := run.first(ledger.Error)
	if _, finished := h.Phase(ledger.PhaseJudge); !finished && failure == "" {
		failure = unfinished
	}

	judgement := Judgement{Notes: append(run[ledger.Note], marksLeft(h)...), Chores: judgeChores(h, run.first(ledger.Error)), Checks: []Result{}}
	findings, unjudged := setAsideUnjudged(h, Findings(h))
	for _, check := range slices.Concat(h.Checks, undeclared(h, findings)) {
		judgement.Checks = append(judgement.Checks, unjudged.apply(judgeCheck(h, check, findings, doubt, failure)))
	}

	first := func(verdict Verdict) string {
		for _, result := range judgement.Checks {
			if result.Verdict == verdict {
				return cmp.Or(result.Summary, result.ID)
			}
		}
		return ""
	}
	failure, doubt = cmp.Or(failure, first(Error), afterwards(h)), cmp.Or(doubt, first(Inconclusive))
	switch {
	case failure != "":
		judgement.ReasonIs, judgement.Reason = Error, failure
	case doubt != "":
		judgement.ReasonIs, judgement.Reason = Inconclusive, doubt
	case first(Pass) == "" && first(Warn) == "" && first(Fail) == "":
		judgement.ReasonIs, judgement.Reason = Inconclusive, "every check was skipped"
	}
	if judgement.Verdict = cmp.Or(judgement.ReasonIs, Pass); first(Fail) != "" {
		judgement.Verdict = Fail
	}
	return judgement
}

func judgeCheck(h *history.History, check ledger.Check, all []Finding, runDoubt, runFailure string) Result {
	said := remarksOn(h, check.ID)
	result := Result{ID: check.ID, Says: check.Says, Findings: []Finding{}, Notes: said[ledger.Note], Seconds: specTime(h, check.ID).Seconds(), Began: said.has(ledger.Began)}
	result.Exceptions = exceptionsFor(h, check.ID)
	for _, finding := range all {
		if finding.Check == check.ID && finding.Warning {
			result.Warnings = append(result.Warnings, finding)
		} else if finding.Check == check.ID {
			result.Findings = append(result.Findings, finding)
		}
	}
	decide := func(verdict Verdict, summary string) Result {
		result.Verdict, result.Summary = verdict, summary
		return result
	}

	proof, proven := describeEvidence(h, check.ID)
	doubt := cmp.Or(runDoubt, said.first(ledger.Missing))
	for _, neighbour := range h.Neighbours {
		if check.ID == checkNeighbours {
			doubt = cmp.Or(evidence.Exited(h, neighbour), doubt)
		}
	}
	failure := cmp.Or(said.first(ledger.Error), runFailure)
	skipped := said.first(ledger.Skipped)
	switch {
	case said.has(ledger.Waived):
		if len(result.Findings) > 0 {
			result.Notes = append(result.Notes, "waived: "+result.Findings[0].Message)
		}
		result.Findings, result.Warnings = []Finding{}, nil
		return decide(Skip, said.first(ledger.Waived))
	case len(result.Findings) > 0:
		return decide(Fail, result.Findings[0].Message)
	case said.has(ledger.Failed):
		return decide(Fail, said.first(ledger.Failed))
	case skipped != "" && !proven && !said.has(ledger.Missing) && !said.has(ledger.Error):
		return decide(Skip, skipped)
	case failure != "":
		return decide(Error, failure)
	case doubt != "":
		return decide(Inconclusive, doubt)
	case !said.has(ledger.Ended):
		return decide(Error, "its spec did not finish")
	case !proven:
		return decide(Inconclusive, "its spec gathered no evidence")
	}

	result.Notes = append(result.Notes, said[ledger.Skipped]...)
	said[ledger.Warning] = append(said[ledger.Warning], unexercised(h, check.ID)...)
	switch {
	case len(result.Warnings) > 0:
		return decide(Warn, result.Warnings[0].Message)
	case said.has(ledger.Warning):
		return decide(Warn, strings.Join(said[ledger.Warning], "; "))
	}
	return decide(Pass, proof)
}

type remarks map[ledger.RemarkKind][]string

func remarksOn(h *history.History, check string) remarks {
	said := remarks{}
	for _, remark := range h.Remarks {
		if entry := remark.Entry; entry.Check == check && !slices.Contains(said[entry.Kind], entry.Text) {
			said[entry.Kind] = append(said[entry.Kind], entry.Text)
		}
	}
	return said
}

func (r remarks) has(kind ledger.RemarkKind) bool     { return len(r[kind]) > 0 }
func (r remarks) first(kind ledger.RemarkKind) string { return cmp.Or(r[kind]...) }

func specTime(h *history.History, check string) time.Duration {
	var began, ended time.Duration
	for _, remark := range h.Remarks {
		if remark.Entry.Check == check && remark.Entry.Kind == ledger.Began {
			began = remark.At
		} else if remark.Entry.Check == check && remark.Entry.Kind == ledger.Ended {
			ended = remark.At
		}
	}
	return max(0, ended-began).Round(time.Millisecond)
}

// undeclared lists the checks that a finding is charged to, and that the suite lacks. The rules hold whatever was declared.
func undeclared(h *history.History, findings []Finding) (checks []ledger.Check) {
	for _, finding := range findings {
		named := func(check ledger.Check) bool { return check.ID == finding.Check }
		if !finding.Warning && !slices.ContainsFunc(h.Checks, named) && !slices.ContainsFunc(checks, named) {
			checks = append(checks, ledger.Check{ID: finding.Check, Says: "one of handsoff's rules, which hold although the suite does not declare this check"})
		}
	}
	return checks
}
