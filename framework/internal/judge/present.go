package judge

import (
	"strings"

	"github.com/handsoff-e2e/handsoff/framework/internal/ledger/history"
	"github.com/handsoff-e2e/handsoff/framework/internal/ledger/policy"
)

// Headline is a finding's message without the profile entry that it offers.
func Headline(message string) string {
	message, _, _ = strings.Cut(message, allowHint)
	message, _, _ = strings.Cut(message, refusalHint)
	return message
}

// AllowKey is the profile's key under which Allow belongs.
func (f Finding) AllowKey() string {
	if strings.Contains(f.Message, refusalHint) {
		return "refusals"
	}
	return "allow"
}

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
