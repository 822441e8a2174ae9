package rule

import (
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/handsoff-e2e/handsoff/framework/internal/base/pointer"
	"github.com/handsoff-e2e/handsoff/framework/internal/ledger/history"
	"github.com/handsoff-e2e/handsoff/framework/internal/ledger/policy"
)

// Standing says why a finding fails nothing. The zero value is that of one which counts.
type Standing string

// A waiver beats the baseline.
const (
	Waived Standing = "waived"
	Known  Standing = "known"
)

// StandingOf takes one of a finding's signatures.
func (r *Run) StandingOf(f Finding, s policy.Signature) Standing {
	switch {
	case slices.ContainsFunc(r.Policy.Waivers, func(waiver policy.Waiver) bool { return r.Waives(waiver, f, s) }):
		return Waived
	case r.Policy.Baseline.Knows(s):
		return Known
	}
	return ""
}

// Accepts reports whether waivers and the baseline cover all that a family's rule has found in one write.
func (r *Run) Accepts(family string, w *history.Write, f Finding) bool {
	if len(r.Policy.Waivers) == 0 && r.Policy.Baseline == nil {
		return false
	}
	f.Rule, f.seq, f.copy, f.parts = family, w.Seq, w.SoleCopy(), []part{partOf(f, []*history.Write{w})}
	f = r.Sign(f)
	return !slices.ContainsFunc(f.Signatures(), func(s policy.Signature) bool { return r.StandingOf(f, s) == "" })
}

// Waives reports whether an entry covers one of a finding's signatures.
func (r *Run) Waives(waiver policy.Waiver, f Finding, s policy.Signature) bool {
	named := func(check string) bool { return policy.Selects(waiver.Check, check) }
	hasVerb := func(verb string) bool { return verb == s.Verb || verb == "*" }
	hasDetail := func(pattern string) bool { return matches(r.generalText(pattern), s.Detail) }
	return slices.ContainsFunc([]string{f.origin, s.Rule, s.Situation}, named) &&
		(len(waiver.Verbs) == 0 || slices.ContainsFunc(waiver.Verbs, hasVerb)) &&
		(waiver.Kind == "" || waiver.Kind == s.Kind) &&
		(waiver.Target == "" || waiver.Target == s.Target) &&
		matches(waiver.Subresource, s.Subresource) &&
		(len(waiver.Details) == 0 || slices.ContainsFunc(waiver.Details, hasDetail)) &&
		r.waivesField(waiver, s)
}

// waivesField lets an entry for some fields cover the same write where it changes nothing, as after a conflict.
func (r *Run) waivesField(waiver policy.Waiver, s policy.Signature) bool {
	if s.ChangesNothing() || len(waiver.Fields) == 0 {
		return s.ChangesNothing() || !waiver.ChangesNothing
	}
	return slices.ContainsFunc(waiver.Fields, func(field string) bool {
		if field == policy.WholeObject || s.Field == policy.WholeObject {
			return field == s.Field
		}
		patterns, keys := pointer.Pointer(r.generalField(field)).Keys(), pointer.Pointer(s.Field).Keys()
		return len(keys) >= len(patterns) && slices.EqualFunc(patterns, keys[:len(patterns)], matches)
	})
}

// matches knows one wildcard, *, which unlike that of path.Match also stands for a slash.
func matches(pattern, text string) bool {
	before, after, isGlob := strings.Cut(pattern, "*")
	if !isGlob {
		return pattern == text
	}
	rest, starts := strings.CutPrefix(text, before)
	for i := 0; starts && i <= len(rest); i++ {
		if matches(after, rest[i:]) {
			return true
		}
	}
	return false
}

// WaiversFor returns the narrowest entries that cover signatures with one Act. They lack their reason.
func WaiversFor(signatures []policy.Signature) (waivers []policy.Waiver) {
	byTarget := map[policy.Target][]policy.Signature{}
	for _, s := range signatures {
		byTarget[s.Target] = append(byTarget[s.Target], s)
	}
	for _, target := range slices.Sorted(maps.Keys(byTarget)) {
		waivers = append(waivers, waiversForOneTarget(byTarget[target])...)
	}
	return waivers
}

// waiversForOneTarget gives one entry, or one for each situation if nothing was found on ordinary objects.
func waiversForOneTarget(signatures []policy.Signature) (waivers []policy.Waiver) {
	act := signatures[0].Act
	waiver := policy.Waiver{Kind: act.Kind, Target: signatures[0].Target, Subresource: act.Subresource}
	if act.Verb != "" {
		waiver.Verbs = []string{act.Verb}
	}
	var situations []string
	for _, s := range signatures {
		waiver.Fields, waiver.Details = append(waiver.Fields, s.Field), append(waiver.Details, s.Detail)
		situations = append(situations, s.Situation)
	}
	someChangeNothing := slices.ContainsFunc(signatures, policy.Signature.ChangesNothing)
	waiver.Fields, waiver.Details = keyFor(waiver.Fields, someChangeNothing), keyFor(waiver.Details, false)
	waiver.ChangesNothing = someChangeNothing && len(waiver.Fields) == 0
	if act.Verb != "apply" && act.Verb != "update" && slices.Equal(waiver.Fields, []string{policy.WholeObject}) {
		waiver.Fields = nil
	}
	situations = keyFor(situations, false)
	if situations == nil {
		situations = []string{act.Rule}
	}
	for _, check := range situations {
		waiver.Check = check
		waivers = append(waivers, waiver)
	}
	return waivers
}

// keyFor sorts the values of a waiver's key. If one is empty the key must be left out, unless that value is covered anyway.
func keyFor(values []string, emptyIsCovered bool) []string {
	values = slices.Compact(slices.Sorted(slices.Values(values)))
	switch {
	case values[0] != "":
		return values
	case emptyIsCovered:
		return values[1:]
	}
	return nil
}

// FormatWaiver gives an entry as a profile has it, in YAML's flow style. One with no reason gets an empty one to fill in.
func FormatWaiver(waiver policy.Waiver) string {
	pairs := []string{"check: " + scalar(waiver.Check)}
	one := func(key, value string) {
		if value != "" {
			pairs = append(pairs, key+": "+scalar(value))
		}
	}
	list := func(key string, values []string) {
		var items []string
		for _, value := range values {
			items = append(items, scalar(value))
		}
		if items != nil {
			pairs = append(pairs, key+": ["+strings.Join(items, ", ")+"]")
		}
	}
	list("verbs", waiver.Verbs)
	one("kind", waiver.Kind)
	one("subresource", waiver.Subresource)
	one("target", string(waiver.Target))
	list("fields", waiver.Fields)
	if waiver.ChangesNothing {
		pairs = append(pairs, "changesNothing: true")
	}
	list("details", waiver.Details)
	return "{" + strings.Join(pairs, ", ") + ", reason: " + strconv.Quote(waiver.Reason) + "}"
}

var plainScalar = regexp.MustCompile(`^[A-Za-z/][\w./~-]*$`)

func scalar(text string) string {
	if plainScalar.MatchString(text) && !strings.EqualFold(text, "null") {
		return text
	}
	return strconv.Quote(text)
}
