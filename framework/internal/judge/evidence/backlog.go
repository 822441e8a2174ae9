package evidence

import (
	"time"

	"github.com/handsoff-e2e/handsoff/framework/internal/ledger/history"
)

// BacklogEnd is the earliest time at which the running process can be through with all that it was sent, going by its
// quickest reaction. It is at most limits.timeout after its first list, as no run waits longer, and 0 if nothing is known.
// A failed run that ends before then cannot pass by a baseline or a waiver that is tried on it afterwards.
func BacklogEnd(h *history.History) time.Duration {
	process := h.Process(h.Operator)
	if len(h.Evidence) == 0 || len(process.Views) == 0 {
		return 0
	}
	quickest := h.Evidence[0].Entry.Reaction
	for _, held := range h.Evidence {
		quickest = min(quickest, held.Entry.Reaction)
	}
	var timeout time.Duration
	for watch := range h.Policy.Watches {
		timeout = max(timeout, h.Policy.Pace(watch).Timeout)
	}
	return process.Views[0].At + min(quickest*time.Duration(process.Received()), timeout)
}
