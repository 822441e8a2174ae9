package judge

import (
	"cmp"

	"github.com/handsoff-e2e/handsoff/internal/judge/rule"
	"github.com/handsoff-e2e/handsoff/internal/ledger"
	"github.com/handsoff-e2e/handsoff/internal/ledger/history"
)

const unfinished = "the run did not finish"

// steps set the run up and tear it down. Each has a case in the reports.
var steps = []ledger.Check{
	{ID: ledger.ClusterUp, Says: "the cluster comes up"},
	{ID: ledger.OperatorDeployed, Says: "the operator starts, and reacts to a control"},
	{ID: ledger.LogDump, Says: "the cluster's logs are saved"},
	{ID: ledger.ClusterDown, Says: "what the run made is removed"},
}

// judgeSteps takes what ended the run early, if anything has. Only the step that is to blame for that fails.
func judgeSteps(h *history.History, runFailure string) []Result {
	var results []Result
	_, judged := h.Phase(ledger.PhaseJudge)
	for _, step := range steps {
		said := h.RemarksOn(step.ID)
		result := Result{ID: step.ID, Says: step.Says, Findings: []rule.Finding{}, Seconds: duration(h, step.ID).Seconds(), Began: true}
		setsUp := step.ID == ledger.ClusterUp || step.ID == ledger.OperatorDeployed
		switch {
		case said.Has(ledger.Error):
			result.Verdict, result.Summary = Error, said.First(ledger.Error)
		case said.Has(ledger.Missing):
			result.Verdict, result.Summary = Inconclusive, said.First(ledger.Missing)
		case said.Has(ledger.Ended):
			result.Verdict, result.Summary = Pass, step.Says
		case !said.Has(ledger.Began):
			result.Verdict, result.Summary = Skip, "not reached"
		case runFailure != "" && !judged && setsUp:
			result.Verdict, result.Summary = Skip, "cut short by another failure"
		default:
			result.Verdict, result.Summary = Error, "it did not finish"
		}
		results = append(results, result)
	}
	return results
}

// afterwards says what went wrong once the checks had their verdicts, which it leaves standing.
func afterwards(h *history.History) string {
	down := h.RemarksOn(ledger.ClusterDown)
	failure := cmp.Or(down.First(ledger.Error), h.RemarksOn(ledger.LogDump).First(ledger.Error))
	if h.RemarksOn(ledger.ClusterUp).Has(ledger.Began) && !down.Has(ledger.Ended) {
		return cmp.Or(failure, unfinished)
	}
	return failure
}
