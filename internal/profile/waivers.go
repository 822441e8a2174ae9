package profile

import (
	"strings"
	"unicode"

	"github.com/handsoff-e2e/handsoff/internal/base/pointer"
	"github.com/handsoff-e2e/handsoff/internal/ledger/policy"
)

var (
	// waiverVerbs has "admit" for what a mutating webhook does.
	waiverVerbs = []string{"get", "list", "watch", "create", "update", "patch", "apply", "delete", "deletecollection", "admit", "*"}
	targets     = []string{string(policy.OnSample), string(policy.OnCompanion), string(policy.OnChild), string(policy.OnOther)}
	roles       = []string{string(policy.OfControl), string(policy.OfDecoy), string(policy.OfFormerMatch), string(policy.OfBystander)}
)

func (l *loader) loadWaivers() {
	for key, waiver := range items("waivers", l.spec.Waivers) {
		l.checkWaiver(key, waiver)
		l.checkWaiverValues(key, waiver)
	}
	for key, name := range items("failOn", l.spec.FailOn) {
		l.checkName(key, name)
	}
	l.Policy.Waivers, l.Policy.FailOn = l.spec.Waivers, l.spec.FailOn
}

func (l *loader) checkWaiver(key string, waiver policy.Waiver) {
	if waiver.Check == "" {
		l.refuse(key, "a waiver needs `check`: a check's id, or a family")
	}
	for name := range strings.SplitSeq(waiver.Check, ",") {
		l.checkName(key+".check", name)
	}
	switch {
	case strings.TrimSpace(waiver.Reason) == "":
		l.refuse(key, "a waiver needs a reason, which the reports show")
	case waiver.Kind == "" && waiver.Subresource == "" && len(waiver.Kinds)+len(waiver.Verbs)+len(waiver.Fields)+len(waiver.Details) == 0:
		l.refuse(key, "say what it is for, with `kind`, `subresource`, `verbs`, `fields` or `details`; `skip` is for a whole check")
	case waiver.Kind != "" && len(waiver.Kinds) > 0:
		l.refuse(key, "give `kind` or `kinds`, not both")
	case l.positions.Has(key+".upTo") && waiver.UpTo < 1:
		l.refuse(key+".upTo", "it must be at least 1; leave the key out to cover any size or count")
	case waiver.ChangesNothing && len(waiver.Fields) > 0:
		l.refuse(key, "a write that changes nothing has no `fields`")
	case waiver.Target != "":
		l.checkChoice(key+".target", string(waiver.Target), "a target", targets)
	}
}

func (l *loader) checkWaiverValues(key string, waiver policy.Waiver) {
	// An empty list would be read as no list, and so cover everything.
	for _, list := range []string{".verbs", ".kinds", ".roles", ".fields", ".details"} {
		if l.positions.Has(key+list) && !l.positions.Has(indexed(key+list, 0)) {
			l.refuse(key+list, "the list is empty; leave the key out to cover all")
		}
	}
	l.checkWaiverKind(key+".kind", waiver.Kind)
	for key, kind := range items(key+".kinds", waiver.Kinds) {
		l.checkWaiverKind(key, kind)
	}
	for key, role := range items(key+".roles", waiver.Roles) {
		l.checkChoice(key, string(role), "a role", roles)
	}
	for key, verb := range items(key+".verbs", waiver.Verbs) {
		l.checkChoice(key, verb, "a verb", waiverVerbs)
	}
	for key, field := range items(key+".fields", waiver.Fields) {
		if field != policy.WholeObject {
			l.check(key, new(pointer.Pointer).UnmarshalText([]byte(field)))
		}
	}
}

func (l *loader) checkWaiverKind(key, kind string) {
	if strings.ContainsAny(kind, "/*") || strings.ContainsFunc(kind, unicode.IsSpace) {
		l.refuse(key, "name one kind as the finding does, such as StatefulSet, not %q", kind)
	}
}
