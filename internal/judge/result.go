package judge

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize/english"

	"github.com/handsoff-e2e/handsoff/internal/judge/rule"
	"github.com/handsoff-e2e/handsoff/internal/ledger"
	"github.com/handsoff-e2e/handsoff/internal/ledger/history"
)

// Result is the verdict on one check.
type Result struct {
	ID      string  `json:"id"`
	Says    string  `json:"says"`
	Verdict Verdict `json:"verdict"`
	// Summary is the evidence for a pass, the first finding of a failure, or what was missing.
	Summary  string         `json:"summary"`
	Findings []rule.Finding `json:"findings"`
	Warnings []rule.Finding `json:"warnings,omitempty"`
	// Known are the findings that the baseline has, and Waived those that the profile says are meant. Neither fail.
	Known      []rule.Finding   `json:"known,omitempty"`
	Waived     []rule.Finding   `json:"waived,omitempty"`
	Notes      []string         `json:"notes,omitempty"`
	Exceptions []rule.Exception `json:"exceptions,omitempty"`
	Seconds    float64          `json:"seconds"`
	// FindingCount is the number of Findings before a report cut the list.
	FindingCount int `json:"findingCount"`
	// NotExercised says why its situation never arose.
	NotExercised []string `json:"notExercised,omitempty"`
	// SwitchedOff is true of a skip that sets the check's findings aside.
	SwitchedOff bool `json:"-"`
	// Began is true once the check has started to act.
	Began bool `json:"-"`
}

func (r *Result) file(finding rule.Finding) {
	switch {
	case finding.Standing == rule.Known:
		r.Known = append(r.Known, finding)
	case finding.Standing == rule.Waived:
		r.Waived = append(r.Waived, finding)
	case finding.Warning:
		r.Warnings = append(r.Warnings, finding)
	default:
		r.Findings = append(r.Findings, finding)
	}
}

func judgeCheck(run *rule.Run, declared ledger.Check, all []rule.Finding, runDoubt, runFailure string) Result {
	check, _ := run.BuiltIn(declared.ID)
	said := run.RemarksOn(declared.ID)
	result := Result{
		ID: declared.ID, Says: declared.Says, Findings: []rule.Finding{}, Notes: said[ledger.Note],
		Seconds: duration(run.History, declared.ID).Seconds(), Began: said.Has(ledger.Began),
	}
	if check.Exceptions != nil {
		result.Exceptions = check.Exceptions(run.Policy)
	}
	for _, finding := range all {
		if finding.Check == declared.ID {
			result.file(finding)
		}
	}
	decide := func(verdict Verdict, summary string) Result {
		result.Verdict, result.Summary = verdict, summary
		return result
	}

	proven := slices.ContainsFunc(run.Evidence, func(held history.Stamped[ledger.Evidence]) bool { return held.Entry.Check == declared.ID })
	doubt := cmp.Or(runDoubt, said.First(ledger.Missing))
	if check.NeedsRounds && !run.HasRounds() {
		doubt = cmp.Or(doubt, rule.NeedsNewRun)
	} else if check.Doubt != nil {
		doubt = cmp.Or(check.Doubt(run), doubt)
	}
	failure := said.First(ledger.Error)
	// What ends a run early leaves the verdicts that were reached. The checks of format 1 reached theirs only at its end.
	if !said.Has(ledger.Ended) || !run.HasRounds() {
		failure = cmp.Or(failure, runFailure)
	}
	skipped := said.First(ledger.Skipped)
	switch {
	case said.Has(ledger.Waived):
		if len(result.Findings) > 0 {
			result.Notes = append(result.Notes, "waived: "+result.Findings[0].Message)
		}
		result.Findings, result.Warnings, result.Known, result.Waived = []rule.Finding{}, nil, nil, nil
		result.SwitchedOff = true
		return decide(Skip, said.First(ledger.Waived))
	case len(result.Findings) > 0:
		return decide(Fail, result.Findings[0].Message)
	case said.Has(ledger.Failed):
		return decide(Fail, said.First(ledger.Failed))
	case skipped != "" && !proven && !said.Has(ledger.Missing) && !said.Has(ledger.Error):
		return decide(Skip, skipped)
	case failure != "":
		return decide(Error, failure)
	case doubt != "":
		return decide(Inconclusive, doubt)
	case !said.Has(ledger.Ended):
		return decide(Error, "its spec did not finish")
	case !proven:
		return decide(Inconclusive, "its spec gathered no evidence")
	}

	result.Notes = append(result.Notes, said[ledger.Skipped]...)
	if result.NotExercised = said[ledger.NotExercised]; check.NotExercised != nil {
		result.NotExercised = append(result.NotExercised, check.NotExercised(run, declared.ID)...)
	}
	switch {
	case len(result.Warnings) > 0:
		return decide(Warn, result.Warnings[0].Message)
	case said.Has(ledger.Warning):
		return decide(Warn, strings.Join(said[ledger.Warning], "; "))
	case len(result.Known) > 0:
		return decide(Warn, FromBaseline+result.Known[0].Headline())
	case len(result.Waived) > 0:
		return decide(Pass, "no finding but "+english.Plural(len(result.Waived), "that is waived", "that are waived"))
	case len(result.NotExercised) > 0:
		return decide(Skip, "not exercised: "+strings.Join(result.NotExercised, "; "))
	}
	return decide(Pass, describePass(run, check, declared.ID))
}

// FromBaseline starts the summary of a check that has only known findings.
const FromBaseline = "known from the baseline: "

func describePass(run *rule.Run, check rule.Check, id string) string {
	began, _ := span(run.History, id)
	held := rule.Evidence{Check: id, Watched: run.Last.At - began.At}
	var last ledger.Evidence
	for _, each := range run.Evidence {
		if each.Entry.Check == id {
			last = each.Entry
			held.Delivered += last.Delivered
			held.Filtered += last.Filtered
		}
	}
	text, reaction := held.Unwritten("decoy"), "control handled"
	if check.Pass != nil {
		text = check.Pass(run, held)
	}
	switch watch := run.Policy.Watches[last.Watch]; {
	case watch.Passive:
		reaction = "watch resumed"
	case watch.NeedsWorkingState:
		return text + "; its controls reached their working state"
	}
	return fmt.Sprintf("%s; %s after %s", text, reaction, last.Reaction.Round(time.Millisecond))
}

// duration is the real one of a check's scenario, or of a set-up or tear-down step.
func duration(h *history.History, check string) time.Duration {
	began, ended := span(h, check)
	return max(0, ended.Real()-began.Real()).Round(time.Millisecond)
}

func span(h *history.History, check string) (began, ended history.Moment) {
	for _, remark := range h.Remarks {
		if remark.Entry.Check == check && remark.Entry.Kind == ledger.Began {
			began = cmp.Or(began, remark.Moment)
		} else if remark.Entry.Check == check && remark.Entry.Kind == ledger.Ended {
			ended = remark.Moment
		}
	}
	return began, ended
}
