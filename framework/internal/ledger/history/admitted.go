package history

import (
	"slices"

	"github.com/handsoff-e2e/handsoff/framework/internal/ledger"
)

// AdmittedSteps lists the harness's steps whose result the operator's webhooks changed, in order.
func (h *History) AdmittedSteps() (steps []Stamped[ledger.Step]) {
	for _, object := range h.objects {
		for _, step := range object.Steps {
			if len(step.Entry.Admitted) > 0 {
				steps = append(steps, step)
			}
		}
	}
	slices.SortFunc(steps, func(a, b Stamped[ledger.Step]) int { return a.Seq - b.Seq })
	return steps
}
