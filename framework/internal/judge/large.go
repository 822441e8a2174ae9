package judge

import (
	"slices"

	"github.com/handsoff-e2e/handsoff/framework/internal/ledger"
	"github.com/handsoff-e2e/handsoff/framework/internal/ledger/history"
)

// carriesLargeInput reports whether a body is large because it holds a large control's input.
// That text does not compress to half its size, so a smaller body only names the control.
func carriesLargeInput(w *history.Write) bool {
	return slices.ContainsFunc(w.Concerns, func(c *history.Copy) bool {
		if c.Role != ledger.LargeControl {
			return false
		}
		input := copyAsFound(w, c)
		return input != nil && w.Bytes >= input.Bytes/2
	})
}

// servesLargeInput also covers the large control's own objects, to which an operator may send a part of the input.
func servesLargeInput(w *history.Write) bool {
	own := soleCopy(w)
	return own != nil && own.Role == ledger.LargeControl || carriesLargeInput(w)
}
