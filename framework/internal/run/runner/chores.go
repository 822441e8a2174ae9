package runner

import (
	"cmp"
	"errors"

	"github.com/handsoff-e2e/handsoff/framework/internal/cluster/kube"
	"github.com/handsoff-e2e/handsoff/framework/internal/judge/evidence"
	"github.com/handsoff-e2e/handsoff/framework/internal/ledger"
	"github.com/handsoff-e2e/handsoff/framework/internal/ledger/history"
)

// choreError is a failure with the chore that it belongs to.
type choreError struct {
	error
	chore string
}

func (e choreError) Unwrap() error { return e.error }

// inconclusiveError ends a run early, although nothing has failed.
type inconclusiveError string

func (e inconclusiveError) Error() string { return string(e) }

// blame leaves alone an error that has its chore already.
func blame(chore string, err error) error {
	if err == nil || errors.As(err, new(choreError)) {
		return err
	}
	return choreError{err, chore}
}

func (r *run) begin(chore string) { r.journal.Remark(chore, ledger.Began, "") }

func (r *run) end(chore string, err error) {
	if err != nil {
		r.journal.Remark(chore, ledger.Error, err.Error())
	}
	r.journal.Remark(chore, ledger.Ended, "")
}

// said returns the first remark of a kind on a check, a chore or the run, and whether there is one.
func (r *run) said(subject string, kind ledger.RemarkKind) (text string, found bool) {
	remark := history.Read(r.journal, func(h *history.History) *ledger.Remark {
		for _, remark := range h.Remarks {
			if remark.Entry.Check == subject && remark.Entry.Kind == kind {
				return &remark.Entry
			}
		}
		return nil
	})
	if remark == nil {
		return "", false
	}
	return remark.Text, true
}

// endDeployment counts an operator as deployed only if it has been seen to work.
func (r *run) endDeployment() {
	if _, ended := r.said(ledger.OperatorDeployed, ledger.Ended); ended {
		return
	}
	missing, _ := r.said("", ledger.Missing)
	if doubt := cmp.Or(history.Read(r.journal, evidence.Broken), missing); doubt != "" {
		r.journal.Remark(ledger.OperatorDeployed, ledger.Missing, doubt)
	}
	r.end(ledger.OperatorDeployed, nil)
}

// recordDoubt has the ledger judged as far as it goes.
func (r *run) recordDoubt(doubt string) {
	if _, hasOne := r.said("", ledger.Missing); hasOne || r.broken() {
		// The earlier doubt is the one that the reports give as the reason.
		r.note(doubt)
	}
	r.journal.Remark("", ledger.Missing, doubt)
	for _, chore := range []string{ledger.ClusterUp, ledger.OperatorDeployed} {
		_, began := r.said(chore, ledger.Began)
		if _, ended := r.said(chore, ledger.Ended); began && !ended {
			r.journal.Remark(chore, ledger.Missing, doubt)
			r.end(chore, nil)
		}
	}
	r.journal.Record(ledger.Entry{Phase: &ledger.Phase{Name: ledger.PhaseJudge}})
}

// recordFailure takes what ended the run early.
func (r *run) recordFailure(failure error) {
	if doubt, ok := errors.AsType[inconclusiveError](failure); ok {
		r.recordDoubt(doubt.Error())
		return
	}
	if kube.IsWebhookDown(failure) && r.broken() {
		// The operator has taken its webhook with it, which is no fault of the cluster's.
		r.endDeployment()
		r.journal.Record(ledger.Entry{Phase: &ledger.Phase{Name: ledger.PhaseJudge}})
		return
	}
	r.journal.Remark("", ledger.Error, failure.Error())
	if blamed, ok := errors.AsType[choreError](failure); ok {
		r.end(blamed.chore, failure)
		return
	}
	// After a timeout, the chore that was under way is what took too long.
	for _, chore := range []string{ledger.ClusterUp, ledger.OperatorDeployed} {
		_, began := r.said(chore, ledger.Began)
		if _, ended := r.said(chore, ledger.Ended); began && !ended && errors.Is(failure, errInterrupted) {
			r.end(chore, failure)
			return
		}
	}
}
