package size

import (
	"fmt"

	"github.com/handsoff-e2e/handsoff/internal/judge/rule"
	"github.com/handsoff-e2e/handsoff/internal/ledger/history"
	"github.com/handsoff-e2e/handsoff/internal/ledger/policy"
)

// largeBodies holds each body to its limit.
func largeBodies(run *rule.Run) []rule.Finding {
	type applier struct {
		target      *history.Object
		subresource string
		process     int
	}
	lastApplyWasIdle := map[applier]bool{}
	found := run.NewCollector()

	for _, w := range run.Answered() {
		verb, what := w.Verb, w.Verb
		if w.Verb == "apply" && w.Response.OK() {
			key, idle := applier{w.Target, w.Subresource, w.Process}, w.Stored() == nil && !w.Created() && len(w.Target.Versions) > 0
			if idle && lastApplyWasIdle[key] {
				verb, what = "patch", "repeated apply that changes nothing"
			}
			lastApplyWasIdle[key] = idle
		}
		if key, limit, exceeded := BodyLimit(run.History, w, verb); exceeded && !servesLargeInput(w) {
			found.Add(w, rule.Finding{Amount: w.Bytes, Message: fmt.Sprintf("%s sent a %s %s to %s, over limits.%s of %s",
				run.Operator, policy.Bytes(w.Bytes), what, run.ObjectOf(w.Target.Ref), key, limit)})
		}
	}
	return found.Findings()
}

// BodyLimit holds a write's body to the limit for a verb.
// It returns the key under `limits`, the limit, and whether the body exceeds it.
func BodyLimit(h *history.History, w *history.Write, verb string) (key string, limit policy.Bytes, exceeded bool) {
	limits := limitsFor(h, w)
	if verb == "patch" {
		return "patchBytes", limits.PatchBytes, w.Bytes > int(limits.PatchBytes)
	}
	isCRD := w.Object.Is("customresourcedefinitions.apiextensions.k8s.io")
	return "updateBytes", limits.UpdateBytes, w.Bytes > int(limits.UpdateBytes) && !isCRD
}

func limitsFor(h *history.History, w *history.Write) policy.Sizes {
	watch := policy.NoWatch
	if len(w.Related) > 0 {
		watch = w.Related[0].Watch
	} else if found := w.Found(); found.IsMatch() {
		watch = found.Matches[0]
	}
	return h.Policy.Sizes(watch, w.Object.Group, w.Object.Resource)
}
