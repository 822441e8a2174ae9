package judge

import (
	"github.com/handsoff-e2e/handsoff/framework/internal/history"
	"github.com/handsoff-e2e/handsoff/framework/internal/policy"
)

// EffectOf words what any write did, as a finding's timeline would.
func EffectOf(w *history.Write) string {
	if w.InFlight() {
		return "no answer was recorded"
	}
	return effect(w)
}

// LimitOn returns the limit for a write's body, and its key under `limits`.
func LimitOn(h *history.History, w *history.Write) (key string, limit policy.Bytes) {
	key, limit, _ = bodyLimit(h, w, false)
	return key, limit
}

// TargetOf names what a write was aimed at, as a finding would.
func TargetOf(h *history.History, w *history.Write) Object { return objectOf(h, w.Target.Ref) }
