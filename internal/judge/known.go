package judge

import (
	"fmt"
	"slices"

	"github.com/handsoff-e2e/handsoff/internal/ledger/policy"
)

// AsKnown gives a run's causes as a baseline holds them.
func AsKnown(causes []Cause) (known []policy.KnownCause) {
	for _, cause := range causes {
		// What only a waiver let pass must fail once that is taken away.
		if cause.Verdict != Waived {
			known = append(known, policy.KnownCause{
				ID: cause.ID, Says: cause.Says, Checks: cause.Checks, Signatures: cause.Signatures,
				OnlyWarns: cause.OnlyWarns || cause.Verdict == Warn,
			})
		}
	}
	return known
}

// compareToBaseline says why failures are new although the baseline has the same write, or returns "".
func compareToBaseline(baseline *policy.Baseline, failures []policy.Signature) string {
	if baseline == nil {
		return ""
	}
	for _, cause := range baseline.Causes {
		for _, known := range cause.Signatures {
			i := slices.IndexFunc(failures, func(s policy.Signature) bool { return known.IsSameWrite(s) && known.Target == s.Target })
			if i < 0 {
				continue
			}
			switch s := failures[i]; {
			case known.Role != "" && known.Role != s.Role:
				return fmt.Sprintf("has it for a %s, and not for a %s", known.Role, s.Role)
			case cause.OnlyWarns || known.Warning && !s.Warning:
				return "has it only as a warning"
			case known.Amount > 0 && s.Amount == 0:
				return "has it with a bound, and now it has none"
			case !s.IsWithin(known.UpTo()):
				return fmt.Sprintf("has it with a size or count of %d, and now that is %d", known.Amount, s.Amount)
			}
		}
	}
	return ""
}
