package size

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/handsoff-e2e/handsoff/internal/judge/evidence"
	"github.com/handsoff-e2e/handsoff/internal/judge/rule"
	"github.com/handsoff-e2e/handsoff/internal/ledger"
	"github.com/handsoff-e2e/handsoff/internal/ledger/history"
	"github.com/handsoff-e2e/handsoff/internal/ledger/policy"
)

// carriesLargeInput reports whether a body is large because it holds a large control's input.
// That text does not compress to half its size, so a smaller body only names the control.
func carriesLargeInput(w *history.Write) bool {
	return slices.ContainsFunc(w.Concerns, func(c *history.Copy) bool {
		if c.Role != ledger.LargeControl {
			return false
		}
		input := w.FoundCopy(c)
		return input != nil && w.Bytes >= input.Bytes/2
	})
}

// servesLargeInput also covers the large control's own objects, to which an operator may send a part of the input.
func servesLargeInput(w *history.Write) bool {
	own := w.SoleCopy()
	return own != nil && own.Role == ledger.LargeControl || carriesLargeInput(w)
}

func largeInputIgnored(run *rule.Run, id string) (reasons []string) {
	for _, c := range run.CopiesOf(id) {
		if c.Role == ledger.LargeControl && !evidence.WroteTo(c, run.Operator) {
			reasons = append(reasons, run.Operator+" wrote nothing for the large input; name another field with `largeInput`")
		}
	}
	return reasons
}

func describeLargeInput(run *rule.Run, held rule.Evidence) string {
	var parts []string
	for _, c := range run.CopiesOf(held.Check) {
		if c.Role == ledger.LargeControl && c.Self.Latest() != nil {
			parts = append(parts, fmt.Sprintf("an input of %s drew no refusal and no large annotation", policy.Bytes(c.Self.Latest().Bytes)))
		}
	}
	return cmp.Or(strings.Join(parts, "; "), peaksOf(run).describeRequests())
}
