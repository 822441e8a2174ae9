package rule

import (
	"slices"
	"strings"

	"github.com/handsoff-e2e/handsoff/internal/base/pointer"
	"github.com/handsoff-e2e/handsoff/internal/ledger"
	"github.com/handsoff-e2e/handsoff/internal/ledger/policy"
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
	case r.Policy.Baseline.Knows(s, r.WouldFail(f, s)):
		return Known
	}
	return ""
}

// WouldFail reports whether one of a finding's signatures is a failure, by its rule or by `failOn`. That raises only
// the warnings of a check that has acted. Without its action one may mean nothing, as with a grant that is not used.
func (r *Run) WouldFail(f Finding, s policy.Signature) bool {
	named := func(name string) bool { return policy.Selects(name, f.origin) }
	return !s.Warning || slices.ContainsFunc(r.Policy.FailOn, named) && r.WasSelected(f.origin)
}

// WasSelected reports whether the user asked for a check.
func (r *Run) WasSelected(check string) bool {
	return !slices.Contains(r.RemarksOn(check)[ledger.Skipped], ledger.NotSelected)
}

// Waives reports whether an entry covers one of a finding's signatures.
func (r *Run) Waives(waiver policy.Waiver, f Finding, s policy.Signature) bool {
	named := func(check string) bool { return policy.Selects(waiver.Check, check) }
	hasVerb := func(verb string) bool { return verb == s.Verb || verb == "*" }
	hasDetail := func(pattern string) bool { return matches(r.generalText(pattern), s.Detail) }
	return slices.ContainsFunc([]string{f.origin, s.Rule, s.Situation}, named) &&
		(len(waiver.Verbs) == 0 || slices.ContainsFunc(waiver.Verbs, hasVerb)) &&
		(waiver.Kind == "" || waiver.Kind == s.Kind) &&
		(len(waiver.Kinds) == 0 || slices.Contains(waiver.Kinds, s.Kind)) &&
		(waiver.Target == "" || waiver.Target == s.Target) &&
		(len(waiver.Roles) == 0 || slices.Contains(waiver.Roles, s.Role)) &&
		(!waiver.WarningOnly || s.Warning) &&
		s.IsWithin(waiver.UpTo) &&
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
