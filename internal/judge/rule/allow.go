package rule

import (
	"fmt"
	"slices"
	"strings"

	"github.com/handsoff-e2e/handsoff/internal/base/lists"
	"github.com/handsoff-e2e/handsoff/internal/ledger/history"
	"github.com/handsoff-e2e/handsoff/internal/ledger/policy"
)

// The profile's keys that take a policy.Allow.
const (
	KeyAllow    = "allow"
	KeyRefusals = "refusals"
)

// offers joins a message to the entry that it offers, for each key.
var offers = map[string]string{
	KeyAllow:    "; to permit that, add to `allow`: ",
	KeyRefusals: "; if that is meant to be, add to `refusals`: ",
}

// Offering adds to a finding the entry that would permit it.
func (f Finding) Offering(key string, entry policy.Allow) Finding {
	f.AllowKey, f.Allow = key, formatAllow(entry)
	f.Message += offers[key] + f.Allow
	return f
}

// Headline is the message without the entry that it offers.
func (f Finding) Headline() string {
	if f.AllowKey == "" {
		return f.Message
	}
	headline, _, _ := strings.Cut(f.Message, offers[f.AllowKey])
	return headline
}

// ExceptionsUnder lists the profile's entries under one of the keys.
func ExceptionsUnder(key string, entries []policy.Allow) []Exception {
	return lists.Map(entries, func(entry policy.Allow) Exception {
		return Exception{Key: key, Entry: formatAllow(entry), Reason: entry.Reason}
	})
}

// Permits reports whether any of the profile's entries covers the one that is needed.
func Permits(entries []policy.Allow, needed policy.Allow) bool {
	return slices.ContainsFunc(entries, func(entry policy.Allow) bool { return entry.Permits(needed) })
}

var applyVerbs = []string{"patch", "apply"}

// AllowEntry is the narrowest `allow` entry that covers a write. An apply is a patch to RBAC, so either word does.
func AllowEntry(w *history.Write) policy.Allow {
	ref, verbs := w.Target.Ref, []string{w.Verb}
	if w.Verb == "apply" {
		verbs = applyVerbs
	}
	return policy.Allow{Resource: ref.Resource, Group: ref.Group, Subresource: w.Subresource, Namespace: ref.Namespace, Name: ref.Name, Verbs: verbs}
}

func formatAllow(allow policy.Allow) string {
	text := "{resource: " + allow.Resource
	for _, field := range [][2]string{
		{"group", allow.Group}, {"subresource", allow.Subresource}, {"namespace", allow.Namespace}, {"name", allow.Name},
	} {
		if field[1] != "" {
			text += fmt.Sprintf(", %s: %q", field[0], field[1])
		}
	}
	// An apply needs no more than "patch".
	if verbs := allow.Verbs; slices.Equal(verbs, applyVerbs) {
		text += ", verbs: [patch]"
	} else if len(verbs) > 0 {
		text += ", verbs: [" + strings.Join(verbs, ", ") + "]"
	}
	return text + "}"
}
