package history

import (
	"errors"
	"fmt"
	"io"

	"github.com/handsoff-e2e/handsoff/internal/ledger"
)

// Load folds a saved ledger. One that ends in half a line is the history of a run that failed there.
func Load(saved *ledger.Reader) (*History, error) {
	h := New()
	for {
		switch entry, err := saved.Next(); {
		case err == nil:
			h.Add(entry)
		case errors.Is(err, io.EOF):
			return h, nil
		case errors.Is(err, ledger.ErrTorn):
			h.Annotate(ledger.Error, fmt.Sprintf("the run did not finish: %v, after line %d", err, h.Last.Seq))
			return h, nil
		default:
			return nil, err
		}
	}
}

// Annotate adds a remark on the whole run that has no line in the ledger.
func (h *History) Annotate(kind ledger.RemarkKind, text string) {
	h.Remarks = append(h.Remarks, Stamped[ledger.Remark]{h.Last, ledger.Remark{Kind: kind, Text: text}})
}
