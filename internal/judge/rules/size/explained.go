package size

import (
	"slices"

	"github.com/handsoff-e2e/handsoff/internal/judge/rule"
	"github.com/handsoff-e2e/handsoff/internal/ledger"
	"github.com/handsoff-e2e/handsoff/internal/ledger/history"
	"github.com/handsoff-e2e/handsoff/internal/ledger/policy"
)

// Explains reports whether a write adds to a field in which a check that is not skipped has found growth.
func Explains(run *rule.Run, w *history.Write) bool {
	isGrown := func(s policy.Signature) bool {
		return slices.ContainsFunc(grown(run), func(known policy.Signature) bool { return known.Kind == s.Kind && known.Field == s.Field })
	}
	return w.AddsBytes() && len(grown(run)) > 0 && slices.ContainsFunc(run.Sign(rule.Finding{}.With(run, []*history.Write{w})).Signatures(), isGrown)
}

var grown = rule.Once(func(run *rule.Run) (signatures []policy.Signature) {
	growth := GrowthOver(ledger.SeriesEdit, ledger.RelatedRound, ledger.MetadataRound)(run)
	if !run.Waived(neighboursID) {
		growth = append(growth, escalations(run)...)
	}
	for _, finding := range growth {
		if !run.Waived(finding.Check) {
			signatures = append(signatures, run.Sign(finding).Signatures()...)
		}
	}
	return signatures
})
