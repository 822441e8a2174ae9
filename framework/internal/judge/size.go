package judge

import (
	"fmt"
	"slices"
	"strings"

	"github.com/handsoff-e2e/handsoff/framework/internal/base/pointer"
	"github.com/handsoff-e2e/handsoff/framework/internal/ledger"
	"github.com/handsoff-e2e/handsoff/framework/internal/ledger/history"
	"github.com/handsoff-e2e/handsoff/framework/internal/ledger/policy"
)

// requestFindings holds each body to its limit.
func requestFindings(h *history.History) []Finding {
	type applier struct {
		target      *history.Object
		subresource string
		process     int
	}
	lastApplyWasIdle := map[applier]bool{}
	found := collector{h: h}

	for _, w := range operatorWrites(h, h.Writes) {
		what := w.Verb
		if w.Verb == "apply" && w.Response.OK() {
			key, idle := applier{w.Target, w.Subresource, w.Process}, w.Stored() == nil && !w.Created() && len(w.Target.Versions) > 0
			if idle && lastApplyWasIdle[key] {
				what = "repeated apply that changes nothing"
			}
			lastApplyWasIdle[key] = idle
		}
		if setting, limit, exceeded := bodyLimit(h, w, what != w.Verb); exceeded && !servesLargeInput(w) {
			found.add(w, Finding{Check: checkRequest, Message: fmt.Sprintf("%s sent a %s %s to %s, over limits.%s of %s",
				h.Operator, policy.Bytes(w.Bytes), what, objectOf(h, w.Target.Ref), setting, limit)})
		}
	}
	return found.done()
}

// bodyLimit returns the limit that applies to a write's body.
func bodyLimit(h *history.History, w *history.Write, countsAsPatch bool) (setting string, limit policy.Bytes, exceeded bool) {
	limits := limitsFor(h, w)
	if countsAsPatch || w.Verb == "patch" {
		return "patchBytes", limits.PatchBytes, w.Bytes > int(limits.PatchBytes)
	}
	return "updateBytes", limits.UpdateBytes, w.Bytes > int(limits.UpdateBytes) && !w.Object.Is("customresourcedefinitions.apiextensions.k8s.io")
}

// annotationFindings holds the operator's annotations on each object to their
// limit, and reports what the API server refused for its size.
func annotationFindings(h *history.History) []Finding {
	found := collector{h: h}
	tally := annotationTally{}
	for _, w := range operatorWrites(h, h.Writes) {
		check, cause, target := checkAnnotations, "", objectOf(h, w.Target.Ref)
		if servesLargeInput(w) {
			check, cause = checkLargeInput, "given a large input, "
		}
		if w.Response.TooLarge {
			if check == checkAnnotations && !strings.Contains(w.Response.Message, "annotations") {
				check = checkRequest
			}
			found.add(w, Finding{Check: check, Message: fmt.Sprintf("%s%s sent a write that the API server refused as too large (%d), to %s",
				cause, h.Operator, w.Response.Status, target)})
			continue
		}

		if total, limit := tally.after(w), limitsFor(h, w).AnnotationBytes; total > int(limit) {
			found.add(w, Finding{Check: check, Message: fmt.Sprintf("%s%s put %s of annotations on %s, over limits.annotationBytes of %s",
				cause, h.Operator, policy.Bytes(total), target, limit)})
		}
	}
	return found.done()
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

func limitsFor(h *history.History, w *history.Write) policy.Sizes {
	watch := policy.NoWatch
	if len(w.Related) > 0 {
		watch = w.Related[0].Watch
	} else if found := w.Found(); matches(found) {
		watch = found.Matches[0]
	}
	return h.Policy.Sizes(watch, w.Object.Group, w.Object.Resource)
}
