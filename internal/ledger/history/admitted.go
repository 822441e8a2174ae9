package history

import (
	"maps"
	"slices"

	"github.com/handsoff-e2e/handsoff/internal/ledger"
)

// Admitted lists the objects that the operator's webhooks changed, in the order of the first change to each.
func (h *History) Admitted() []*Object {
	first := map[*Object]int{}
	for _, object := range h.objects {
		i := slices.IndexFunc(object.Steps, func(step Stamped[ledger.Step]) bool { return len(step.Entry.Admitted) > 0 })
		if i >= 0 {
			first[object] = object.Steps[i].Seq
		}
	}
	return slices.SortedFunc(maps.Keys(first), func(a, b *Object) int { return first[a] - first[b] })
}
