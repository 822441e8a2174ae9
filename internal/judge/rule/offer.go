package rule

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/handsoff-e2e/handsoff/internal/base/lists"
	"github.com/handsoff-e2e/handsoff/internal/ledger/policy"
)

// This file writes the waiver that a cause offers.

// WaiversFor returns the narrowest entries that cover the signatures of one cause. They lack their reason.
func WaiversFor(signatures []policy.Signature) (waivers []policy.Waiver) {
	targets := lists.Map(signatures, func(s policy.Signature) policy.Target { return s.Target })
	for _, target := range lists.SortedSet(targets) {
		alike := lists.Where(signatures, func(s policy.Signature) bool { return s.Target == target })
		waiver := waiverFor(alike)
		// If nothing was found on ordinary objects, the entry is only for those situations.
		checks := keyFor(alike, func(s policy.Signature) string { return s.Situation })
		if checks == nil {
			checks = keyFor(alike, func(s policy.Signature) string { return s.Rule })
		}
		waiver.Check = strings.Join(checks, ",")
		waivers = append(waivers, waiver)
	}
	return waivers
}

// waiverFor takes signatures with one Target.
func waiverFor(signatures []policy.Signature) policy.Waiver {
	first := signatures[0]
	waiver := policy.Waiver{
		Target: first.Target, Subresource: first.Subresource,
		Verbs:       keyFor(signatures, func(s policy.Signature) string { return s.Verb }),
		Roles:       keyFor(signatures, func(s policy.Signature) policy.Role { return s.Role }),
		Details:     keyFor(signatures, func(s policy.Signature) string { return s.Detail }),
		WarningOnly: lists.All(signatures, func(s policy.Signature) bool { return s.Warning }),
	}
	if bounds := keyFor(signatures, policy.Signature.UpTo); bounds != nil {
		waiver.UpTo = slices.Max(bounds)
	}
	if slices.ContainsFunc(signatures, func(s policy.Signature) bool { return s.Subresource != first.Subresource }) {
		waiver.Subresource = "*"
	}
	// An entry for some fields also covers the same write where it changes nothing.
	withEffect := slices.DeleteFunc(slices.Clone(signatures), policy.Signature.ChangesNothing)
	waiver.ChangesNothing = len(withEffect) == 0
	if kinds := keyFor(signatures, func(s policy.Signature) string { return s.Kind }); first.SpansKinds() || len(kinds) > 1 {
		waiver.Kinds = kinds
		return waiver
	}
	waiver.Kind, waiver.Fields = first.Kind, keyFor(withEffect, func(s policy.Signature) string { return s.Field })
	if first.Verb != "apply" && first.Verb != "update" && slices.Equal(waiver.Fields, []string{policy.WholeObject}) {
		waiver.Fields = nil
	}
	return waiver
}

// keyFor gives the values of a waiver's key. If a signature has none, the key must be left out.
func keyFor[T cmp.Ordered](signatures []policy.Signature, value func(policy.Signature) T) []T {
	var none T
	if values := lists.SortedSet(lists.Map(signatures, value)); !slices.Contains(values, none) {
		return values
	}
	return nil
}

// FormatWaiver gives an entry as a profile has it, in YAML's flow style. One with no reason gets an empty one to fill in.
func FormatWaiver(waiver policy.Waiver) string {
	var pairs []string
	add := func(key, value string, isSet bool) {
		if isSet {
			pairs = append(pairs, key+": "+value)
		}
	}
	add("check", scalar(waiver.Check), true)
	add("verbs", flowList(waiver.Verbs), len(waiver.Verbs) > 0)
	add("kind", scalar(waiver.Kind), waiver.Kind != "")
	add("kinds", flowList(waiver.Kinds), len(waiver.Kinds) > 0)
	add("subresource", scalar(waiver.Subresource), waiver.Subresource != "")
	add("target", string(waiver.Target), waiver.Target != "")
	add("roles", flowList(waiver.Roles), len(waiver.Roles) > 0)
	add("fields", flowList(waiver.Fields), len(waiver.Fields) > 0)
	add("changesNothing", "true", waiver.ChangesNothing)
	add("details", flowList(waiver.Details), len(waiver.Details) > 0)
	add("upTo", strconv.Itoa(waiver.UpTo), waiver.UpTo > 0)
	add("warningOnly", "true", waiver.WarningOnly)
	add("reason", strconv.Quote(waiver.Reason), true)
	return "{" + strings.Join(pairs, ", ") + "}"
}

func flowList[T ~string](values []T) string {
	items := lists.Map(values, func(value T) string { return scalar(string(value)) })
	return "[" + strings.Join(items, ", ") + "]"
}

var plainScalar = regexp.MustCompile(`^[A-Za-z/][\w./~-]*$`)

func scalar(text string) string {
	if plainScalar.MatchString(text) && !strings.EqualFold(text, "null") {
		return text
	}
	return strconv.Quote(text)
}
