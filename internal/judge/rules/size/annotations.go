package size

import (
	"fmt"
	"slices"
	"strings"

	"github.com/handsoff-e2e/handsoff/internal/base/pointer"
	"github.com/handsoff-e2e/handsoff/internal/judge/rule"
	"github.com/handsoff-e2e/handsoff/internal/ledger"
	"github.com/handsoff-e2e/handsoff/internal/ledger/history"
	"github.com/handsoff-e2e/handsoff/internal/ledger/policy"
)

// overflows holds the operator's annotations on each object to their
// limit, and reports what the API server refused for its size.
func overflows(run *rule.Run) []rule.Finding {
	found := run.NewCollector()
	tally := annotationTally{}
	for _, w := range run.Answered() {
		check, cause, target := annotationsID, "", run.ObjectOf(w.Target.Ref)
		if servesLargeInput(w) {
			check, cause = largeInputID, "given a large input, "
		}
		if w.Response.TooLarge {
			if check == annotationsID && !strings.Contains(w.Response.Message, "annotations") {
				check = requestID
			}
			found.Add(w, rule.Finding{Check: check, Message: fmt.Sprintf("%s%s sent a write that the API server refused as too large (%d), to %s",
				cause, run.Operator, w.Response.Status, target)})
			continue
		}

		if total, limit := tally.after(w), limitsFor(run.History, w).AnnotationBytes; total > int(limit) {
			found.Add(w, rule.Finding{Check: check, Amount: total, Message: fmt.Sprintf("%s%s put %s of annotations on %s, over limits.annotationBytes of %s",
				cause, run.Operator, policy.Bytes(total), target, limit)})
		}
	}
	return found.Findings()
}

// annotationTally remembers which annotations the operator has set on each object.
type annotationTally map[*history.Object]map[string]bool

// after returns the bytes of the operator's annotations once a write has set one, and else 0.
func (t annotationTally) after(w *history.Write) int {
	stored := w.Stored()
	if stored == nil {
		return 0
	}
	if t[w.Target] == nil {
		t[w.Target] = map[string]bool{}
	}
	own, total, setAny := t[w.Target], 0, false
	for key, size := range stored.Annotations {
		path := pointer.To("metadata", "annotations", key)
		if w.Created() || slices.ContainsFunc(stored.Changes, func(change ledger.Change) bool { return change.Path == path }) {
			own[key], setAny = true, true
		}
		if own[key] {
			total += size
		}
	}
	if !setAny {
		return 0
	}
	return total
}
