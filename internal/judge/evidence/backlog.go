package evidence

import (
	"slices"
	"time"

	"github.com/handsoff-e2e/handsoff/internal/ledger"
	"github.com/handsoff-e2e/handsoff/internal/ledger/history"
)

// Backlog counts the objects that the running process was sent. It leaves out
// those that came and went in past rounds of churn, as each round waited for it.
func Backlog(h *history.History) int {
	process := h.Process(h.Operator)
	count := process.Received()
	for _, c := range h.Copies {
		if _, churned := c.Step(ledger.RelatedRound); !churned {
			continue
		}
		for _, member := range c.Members {
			if !member.Exists() && member.Related[0] == c && process.Receipt(member).Seq > 0 {
				count--
			}
		}
	}
	return count
}

// BacklogEnd is the earliest time at which the running process can be through with its Backlog, going by its quickest
// reaction. It is at most limits.timeout after its first list, as no run waits longer, and 0 if nothing is known.
// A failed run that ends before then cannot pass by a baseline or a waiver that is tried on it afterwards.
func BacklogEnd(h *history.History) time.Duration {
	var reactions []time.Duration
	for _, held := range h.Evidence {
		reactions = append(reactions, held.Entry.Reaction)
	}
	// Those of the checks include time in a queue. The run goes by its rehearsal, when nothing else went on.
	for _, c := range h.Copies {
		created, wasCreated := c.Step(ledger.Create)
		if w := Reaction(h, c, c.Seq); c.Check == "" && wasCreated && w != nil {
			reactions = append(reactions, w.At-created.At)
		}
	}
	process := h.Process(h.Operator)
	if len(reactions) == 0 || len(process.Views) == 0 {
		return 0
	}
	var timeout time.Duration
	for watch := range h.Policy.Watches {
		timeout = max(timeout, h.Policy.Pace(watch).Timeout)
	}
	return process.Views[0].At + min(slices.Min(reactions)*time.Duration(Backlog(h)), timeout)
}
