package judge

import (
	"cmp"

	"github.com/handsoff-e2e/handsoff/framework/internal/ledger"
	"github.com/handsoff-e2e/handsoff/framework/internal/ledger/history"
)

const unfinished = "the run did not finish"

var chores = []ledger.Check{
	{ID: ledger.ClusterUp, Says: "the cluster comes up"},
	{ID: ledger.OperatorDeployed, Says: "the operator starts, and reacts to a control"},
	{ID: ledger.LogDump, Says: "the cluster's logs are saved"},
	{ID: ledger.ClusterDown, Says: "what the run made is removed"},
}

// judgeChores takes what ended the run early, if anything has. Only the chore that is to blame for that fails.
func judgeChores(h *history.History, runFailure string) []Result {
	var results []Result
	for _, chore := range chores {
		said := remarksOn(h, chore.ID)
		result := Result{ID: chore.ID, Says: chore.Says, Findings: []Finding{}, Seconds: specTime(h, chore.ID).Seconds(), Began: true}
		_, judged := h.Phase(ledger.PhaseJudge)
		switch {
		case said.has(ledger.Error):
			result.Verdict, result.Summary = Error, said.first(ledger.Error)
		case said.has(ledger.Missing):
			result.Verdict, result.Summary = Inconclusive, said.first(ledger.Missing)
		case said.has(ledger.Ended):
			result.Verdict, result.Summary = Pass, chore.Says
		case !said.has(ledger.Began):
			result.Verdict, result.Summary = Skip, "not reached"
		case runFailure != "" && !judged && !isAfterwards(chore.ID):
			result.Verdict, result.Summary = Skip, "cut short by another failure"
		default:
			result.Verdict, result.Summary = Error, "it did not finish"
		}
		results = append(results, result)
	}
	return results
}

func isAfterwards(chore string) bool { return chore == ledger.LogDump || chore == ledger.ClusterDown }

// afterwards says what went wrong once the checks had their verdicts, which it leaves standing.
func afterwards(h *history.History) string {
	down := remarksOn(h, ledger.ClusterDown)
	failure := cmp.Or(down.first(ledger.Error), remarksOn(h, ledger.LogDump).first(ledger.Error))
	if remarksOn(h, ledger.ClusterUp).has(ledger.Began) && !down.has(ledger.Ended) {
		return cmp.Or(failure, unfinished)
	}
	return failure
}
