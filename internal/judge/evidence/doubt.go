package evidence

import (
	"fmt"
	"slices"

	"github.com/handsoff-e2e/handsoff/internal/ledger"
	"github.com/handsoff-e2e/handsoff/internal/ledger/history"
)

// Broken says why nothing more can be shown in this run: a recorder was lost,
// or the operator went around it, exited, or lived on after it was stopped.
func Broken(h *history.History) string {
	if len(h.Gaps) > 0 {
		return fmt.Sprintf("the record of %s has a gap: %s", h.Gaps[0].Operator, h.Gaps[0].Cause)
	}
	if len(h.Bypasses) > 0 {
		first := h.Bypasses[0].Entry
		return fmt.Sprintf("the API server was reached around the recorder: %s %s, as %s", first.Verb, first.Path, first.User)
	}
	for _, process := range h.Processes {
		if entry := process.Entry; entry.Event == ledger.Survived {
			return fmt.Sprintf("%s made a request while it should have been down (%s, ledger.jsonl:%d); "+
				"a process of it is out of handsoff's reach, as one is that a container engine or a service manager started",
				entry.Operator, entry.Detail, process.Seq)
		}
	}
	return Exited(h, h.Operator)
}

// Exited says how an operator or a neighbour ended of its own accord, if it did and the run could not go on.
func Exited(h *history.History, operator string) string {
	for _, process := range slices.Backward(h.Processes) {
		switch entry := process.Entry; {
		case entry.Operator != operator:
		case entry.Event == ledger.ExitExpected, entry.Event == ledger.ExitHandled:
			return ""
		case entry.Event != ledger.Exited:
		case entry.LogTail == "":
			return fmt.Sprintf("%s did not keep running (%s), and logged nothing", operator, entry.Detail)
		default:
			return fmt.Sprintf("%s did not keep running (%s); its log ends:\n%s", operator, entry.Detail, entry.LogTail)
		}
	}
	return ""
}

// Doubt is a finding that rests on timing, and that has shown only once.
type Doubt struct {
	// Check has the finding. Scenario is the check whose objects it is on, or empty for the run's own.
	Check, Scenario string
	Watch           int
}
