package report

import (
	"math"
	"slices"
	"strings"

	"github.com/handsoff-e2e/handsoff/internal/ledger/policy"
)

// upgrade is for a report of a release that counted no Writes. Its signatures have no Role and no Amount,
// and so cover any, and it is Complete even if its run ended at its limit. The rest of the report tells more.
func (r *Report) upgrade() {
	isLimit := func(text string) bool { return strings.HasPrefix(text, "the run reached its limit") }
	r.Complete = r.Complete && !isLimit(r.Reason) && !slices.ContainsFunc(r.Notes, isLimit)
	for _, cause := range r.Causes {
		for i := range cause.Signatures {
			s := &cause.Signatures[i]
			s.Amount = r.amountOf(*s, cause.Checks)
			if slices.Equal(cause.Checks, []string{"scope/unmatched"}) && s.Target != policy.OnOther {
				s.Role = policy.OfFormerMatch
			}
		}
	}
}

// amountOf takes the largest figure of the whole run.
func (r *Report) amountOf(s policy.Signature, checks []string) int {
	// With this a burst still covers no loop.
	const unknown = math.MaxInt32
	only := func(check string) bool { return slices.Equal(checks, []string{check}) }
	switch {
	case only("quiet/per-change") && s.Target == policy.OnSample:
		return r.WritesPerChange
	case only("quiet/per-change"), only("events/per-change"):
		return unknown
	case s.ChangesNothing() || s.Verb == "create":
		// The API server may have refused it as too large.
		return 0
	case s.Rule == "size/request" && s.Verb == "patch":
		return r.Peaks.PatchBytes
	case s.Rule == "size/request":
		return r.Peaks.UpdateBytes
	case s.Rule == "size/annotations":
		return r.Peaks.AnnotationBytes
	}
	return 0
}
