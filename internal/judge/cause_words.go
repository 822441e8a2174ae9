package judge

import (
	"cmp"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/handsoff-e2e/handsoff/internal/base/lists"
	"github.com/handsoff-e2e/handsoff/internal/base/pointer"
	"github.com/handsoff-e2e/handsoff/internal/judge/rule"
	"github.com/handsoff-e2e/handsoff/internal/ledger/policy"
)

// ruleNames words the rules that several checks share. Any other goes by its check's id.
var ruleNames = map[string]string{
	"scope": "out of scope", "quiet": "repeated", "events": "repeated", "preserve": "loses another writer's fields", "deep": "wrong end state",
}

// describeCause gives a line such as "out of scope: update of Widget/status: /status/conditions".
func describeCause(cause Cause) string {
	if cause.SpansKinds() {
		return "no test of ownership: writes to someone else's " + english.WordSeries(cause.Kinds, "and")
	}
	kinds := lists.SortedSet(lists.Map(cause.Signatures, func(s policy.Signature) string { return s.Kind }))
	write := policy.WriteKind{Verb: cause.Verb, Kind: english.WordSeries(kinds, "and"), Subresource: cause.Subresource, Target: cause.Signatures[0].Target}
	if slices.ContainsFunc(cause.Signatures, func(s policy.Signature) bool { return s.Target != write.Target }) {
		write.Target = ""
	}
	what := DescribeWrite(write)
	fields := lists.Map(cause.Fields, func(field string) string { return rule.FieldName(pointer.Pointer(field)) })
	details := lists.Map(cause.Signatures, func(s policy.Signature) string { return s.Detail })
	details = lists.Where(details, func(detail string) bool { return detail != "" })
	switch {
	case len(fields) > 0:
		what += " (" + rule.FirstFew(fields) + ")"
	case cause.Signatures[0].ChangesNothing():
		what += ", with no effect"
	case len(details) > 0 && cause.Findings[0].Why == "":
		what += " (" + rule.FirstFew(lists.SortedSet(details)) + ")"
	}
	return cmp.Or(ruleNames[cause.Rule], cause.Rule) + ": " + what
}

// DescribeWrite gives words such as "patch of child Pod/status".
func DescribeWrite(write policy.WriteKind) string {
	what := strings.TrimSuffix(write.Kind+"/"+write.Subresource, "/")
	if write.Target == policy.OnChild || write.Target == policy.OnCompanion {
		what = string(write.Target) + " " + what
	}
	if write.Verb != "" {
		what = write.Verb + " of " + what
	}
	return what
}
