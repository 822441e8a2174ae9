package history

import (
	"cmp"

	"github.com/handsoff-e2e/handsoff/internal/base/lists"
	"github.com/handsoff-e2e/handsoff/internal/ledger"
)

// Remarks holds the distinct texts of the remarks on one subject, by kind.
type Remarks map[ledger.RemarkKind][]string

// RemarksOn takes a check, a set-up or tear-down step, or "" for the run as a whole.
func (h *History) RemarksOn(subject string) Remarks {
	said := Remarks{}
	for _, remark := range h.Remarks {
		if entry := remark.Entry; entry.Check == subject {
			said[entry.Kind] = lists.AppendNew(said[entry.Kind], entry.Text)
		}
	}
	return said
}

// Has reports whether there is a remark of the kind.
func (r Remarks) Has(kind ledger.RemarkKind) bool { return len(r[kind]) > 0 }

// First returns the first text of the kind, or "".
func (r Remarks) First(kind ledger.RemarkKind) string { return cmp.Or(r[kind]...) }
