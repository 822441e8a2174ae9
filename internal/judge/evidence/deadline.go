package evidence

import (
	"slices"

	"github.com/handsoff-e2e/handsoff/internal/ledger"
	"github.com/handsoff-e2e/handsoff/internal/ledger/history"
)

// HasDeadline reports whether a control waits for the operator to do something, which a Due step gives it no more time for.
func HasDeadline(h *history.History, c *history.Copy) bool {
	_, isDue := c.Step(ledger.Due)
	deep, isDeep := h.Phase(ledger.PhaseDeep)
	if c.Role != ledger.Control || isDue || isDeep && c.Seq >= deep.Seq {
		return false
	}
	return CreatedWhileDown(h, c) || slices.ContainsFunc(c.Steps, func(step history.Stamped[ledger.Step]) bool {
		return slices.Contains([]ledger.Action{ledger.Delete, ledger.Unmatch, ledger.DownEdit}, step.Entry.Action)
	})
}

// CreatedWhileDown reports whether a copy was made while the operator was stopped.
func CreatedWhileDown(h *history.History, c *history.Copy) bool {
	_, created := c.Step(ledger.Create)
	down := false
	for _, process := range h.Processes {
		if process.Seq < c.Seq && process.Entry.Operator == h.Operator {
			down = process.Entry.Event == ledger.Stopped
		}
	}
	return created && down
}
