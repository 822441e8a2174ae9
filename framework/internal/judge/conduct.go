package judge

import (
	"slices"

	"github.com/handsoff-e2e/handsoff/framework/internal/ledger"
	"github.com/handsoff-e2e/handsoff/framework/internal/ledger/history"
)

// conduct is what the families after scope and size work from. A fault is charged to
// one family, so they leave out the writes that those two have objected to, unless the profile skips that check.
type conduct struct {
	*history.History
	// writes are the operator's that are in scope, and trespasses the others.
	writes, trespasses []*history.Write
	scenes             map[subject]*scene
	waived             map[string]bool
	// foreignChanges are when the operator was sent another's change to a shared cluster's own objects.
	foreignChanges []history.Moment
}

func waivedChecks(h *history.History) map[string]bool {
	waived := map[string]bool{}
	for _, remark := range h.Remarks {
		if remark.Entry.Kind == ledger.Waived {
			waived[remark.Entry.Check] = true
		}
	}
	return waived
}

func conductOf(h *history.History) conduct {
	c, s := conduct{History: h, scenes: map[subject]*scene{}, waived: waivedChecks(h), foreignChanges: foreignChanges(h)}, scopeOf(h, h.Operator)
	for _, w := range operatorWrites(h, h.Writes) {
		if finding, broken := s.judge(w); broken && !finding.Warning && !c.waived[finding.Check] {
			c.trespasses = append(c.trespasses, w)
		} else if h.Observed(w) {
			c.writes = append(c.writes, w)
		}
	}
	return c
}

// soleCopy returns the one copy that a write is for, or nil if it is for none or for several.
func soleCopy(w *history.Write) *history.Copy {
	copies := w.Related
	if w.Object.IsEvent() && w.Part == "" {
		copies = w.Concerns
	}
	// Copies with a fixed name take over each other's children.
	if len(copies) == 0 || w.Shared || slices.ContainsFunc(copies, func(c *history.Copy) bool { return c.Self != copies[0].Self }) {
		return nil
	}
	return slices.MaxFunc(copies, func(a, b *history.Copy) int { return a.Seq - b.Seq })
}

// substantial reports whether a change is to more than a timestamp or an order.
func substantial(change ledger.Change) bool {
	return change.Nature != ledger.Time && change.Nature != ledger.Order
}

// alters reports whether a write made, deleted or changed its target.
func alters(w *history.Write) bool {
	return w.Response.OK() && (w.Created() || w.Deletes() && w.Target.Name != "" || len(w.Changes()) > 0)
}

// fieldsOf lists the fields that the writes changed, each once.
func fieldsOf(writes []*history.Write) (fields []string) {
	for _, w := range writes {
		for _, change := range w.Changes() {
			if path := string(change.Path); len(fields) < fieldsKept && !slices.Contains(fields, path) {
				fields = append(fields, path)
			}
		}
	}
	return fields
}

const fieldsKept = 10
