package runner

import (
	"cmp"
	"errors"

	"github.com/handsoff-e2e/handsoff/internal/cluster/kube"
	"github.com/handsoff-e2e/handsoff/internal/judge/evidence"
	"github.com/handsoff-e2e/handsoff/internal/ledger"
	"github.com/handsoff-e2e/handsoff/internal/ledger/history"
	"github.com/handsoff-e2e/handsoff/internal/run/environment"
	"github.com/handsoff-e2e/handsoff/internal/run/launcher"
)

// steps records the set-up and tear-down steps of a run, and what ended it early.
type steps struct{ journal *history.Journal }

var setUpSteps = []string{ledger.ClusterUp, ledger.OperatorDeployed}

// inconclusiveError ends a run early, although nothing has failed.
type inconclusiveError string

func (e inconclusiveError) Error() string { return string(e) }

func (s steps) begin(step string) { s.journal.Remark(step, ledger.Began, "") }

func (s steps) end(step string, err error) {
	if err != nil {
		s.journal.Remark(step, ledger.Error, err.Error())
	}
	s.journal.Remark(step, ledger.Ended, "")
}

func (s steps) note(line string) { s.journal.Remark("", ledger.Note, line) }

// readyToJudge has the ledger judged as far as it goes.
func (s steps) readyToJudge() {
	s.journal.Record(ledger.Entry{Phase: &ledger.Phase{Name: ledger.PhaseJudge}})
}

// endDeployment counts an operator as deployed only if it has been seen to work.
func (s steps) endDeployment() {
	if _, ended := remarkOn(s.journal, ledger.OperatorDeployed, ledger.Ended); ended {
		return
	}
	missing, _ := remarkOn(s.journal, "", ledger.Missing)
	if doubt := cmp.Or(history.Read(s.journal, evidence.Broken), missing); doubt != "" {
		s.journal.Remark(ledger.OperatorDeployed, ledger.Missing, doubt)
	}
	s.end(ledger.OperatorDeployed, nil)
}

// recordFailure takes what ended the run early.
func (s steps) recordFailure(failure error) {
	if doubt, ok := errors.AsType[inconclusiveError](failure); ok {
		s.recordDoubt(doubt.Error())
		return
	}
	if errors.As(failure, new(launcher.UnansweredError)) {
		s.recordDoubt(failure.Error())
		return
	}
	if kube.IsWebhookDown(failure) && isBroken(s.journal) {
		// The operator has taken its webhook with it, which is no fault of the cluster's.
		s.endDeployment()
		s.readyToJudge()
		return
	}
	if kube.IsWebhookDown(failure) {
		s.recordDoubt("a webhook does not answer: " + failure.Error())
		return
	}
	s.journal.Remark("", ledger.Error, failure.Error())
	if blamed, ok := errors.AsType[environment.StepError](failure); ok {
		s.end(blamed.Step, failure)
		return
	}
	// After a timeout, the step that was under way is what took too long.
	for _, step := range setUpSteps {
		if isUnderWay(s.journal, step) && errors.Is(failure, errInterrupted) {
			s.end(step, failure)
			return
		}
	}
}

func (s steps) recordDoubt(doubt string) {
	_, hasOne := remarkOn(s.journal, "", ledger.Missing)
	if hasOne || isBroken(s.journal) {
		// The earlier doubt is the one that the reports give as the reason.
		s.note(doubt)
	}
	s.journal.Remark("", ledger.Missing, doubt)
	for _, step := range setUpSteps {
		if isUnderWay(s.journal, step) {
			s.journal.Remark(step, ledger.Missing, doubt)
			s.end(step, nil)
		}
	}
	s.readyToJudge()
}

// remarkOn returns the first remark of a kind on a check, a step or the run, and whether there is one.
func remarkOn(journal *history.Journal, subject string, kind ledger.RemarkKind) (text string, found bool) {
	found = history.Read(journal, func(h *history.History) bool {
		for _, remark := range h.Remarks {
			if remark.Entry.Check == subject && remark.Entry.Kind == kind {
				text = remark.Entry.Text
				return true
			}
		}
		return false
	})
	return text, found
}

// isUnderWay reports whether a check or a step has begun and not ended.
func isUnderWay(journal *history.Journal, subject string) bool {
	_, began := remarkOn(journal, subject, ledger.Began)
	_, ended := remarkOn(journal, subject, ledger.Ended)
	return began && !ended
}

// isBroken reports whether the operator is gone, or the ledger is incomplete.
func isBroken(journal *history.Journal) bool { return history.Read(journal, evidence.Broken) != "" }
