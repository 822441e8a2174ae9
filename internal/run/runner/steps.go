package runner

import (
	"cmp"
	"errors"
	"slices"

	"github.com/handsoff-e2e/handsoff/internal/cluster/kube"
	"github.com/handsoff-e2e/handsoff/internal/judge/evidence"
	"github.com/handsoff-e2e/handsoff/internal/ledger"
	"github.com/handsoff-e2e/handsoff/internal/ledger/history"
	"github.com/handsoff-e2e/handsoff/internal/run/environment"
	"github.com/handsoff-e2e/handsoff/internal/run/launcher"
	"github.com/handsoff-e2e/handsoff/internal/run/session"
)

// steps records the set-up and tear-down steps of a run, and what ended it early.
type steps struct{ journal *history.Journal }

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
	if remarksOn(s.journal, ledger.OperatorDeployed).Has(ledger.Ended) {
		return
	}
	if doubt := s.firstDoubt(); doubt != "" {
		s.journal.Remark(ledger.OperatorDeployed, ledger.Missing, doubt)
	}
	s.end(ledger.OperatorDeployed, nil)
}

// firstDoubt is the reason that the reports will give for an inconclusive run, or empty.
func (s steps) firstDoubt() string {
	return cmp.Or(history.Read(s.journal, evidence.Broken), remarksOn(s.journal, "").First(ledger.Missing))
}

// recordFailure takes what ended the run early.
func (s steps) recordFailure(failure error) {
	switch doubt, isDoubt := errors.AsType[inconclusiveError](failure); {
	case isDoubt:
		s.recordDoubt(doubt.Error())
	case errors.As(failure, new(launcher.UnansweredError)):
		s.recordDoubt(failure.Error())
	case kube.IsWebhookDown(failure) && history.Read(s.journal, evidence.Broken) != "":
		// The operator has taken its webhook with it, which is no fault of the cluster's.
		s.endDeployment()
		s.readyToJudge()
	case kube.IsWebhookDown(failure):
		s.recordDoubt("a webhook does not answer: " + failure.Error())
	default:
		s.recordError(failure)
	}
}

func (s steps) recordError(failure error) {
	s.journal.Remark("", ledger.Error, failure.Error())
	if blamed, ok := errors.AsType[environment.StepError](failure); ok {
		s.end(blamed.Step, failure)
	} else if open := s.underWay(); len(open) > 0 && errors.Is(failure, session.ErrInterrupted) {
		// After a timeout, the step that was under way is what took too long.
		s.end(open[0], failure)
	}
}

func (s steps) recordDoubt(doubt string) {
	if s.firstDoubt() != "" {
		s.note(doubt)
	}
	s.journal.Remark("", ledger.Missing, doubt)
	for _, step := range s.underWay() {
		s.journal.Remark(step, ledger.Missing, doubt)
		s.end(step, nil)
	}
	s.readyToJudge()
}

// underWay lists the set-up steps that have begun and not ended.
func (s steps) underWay() []string {
	return slices.DeleteFunc([]string{ledger.ClusterUp, ledger.OperatorDeployed}, func(step string) bool {
		said := remarksOn(s.journal, step)
		return !said.Has(ledger.Began) || said.Has(ledger.Ended)
	})
}

func remarksOn(journal *history.Journal, subject string) history.Remarks {
	return history.Read(journal, func(h *history.History) history.Remarks { return h.RemarksOn(subject) })
}
