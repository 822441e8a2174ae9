package profile

import (
	"slices"
	"strings"
	"unicode"

	"github.com/handsoff-e2e/handsoff/internal/base/pointer"
	"github.com/handsoff-e2e/handsoff/internal/base/yamlfile"
	"github.com/handsoff-e2e/handsoff/internal/ledger/policy"
)

var (
	// waiverVerbs has "admit" for what a mutating webhook does.
	waiverVerbs = []string{"get", "list", "watch", "create", "update", "patch", "apply", "delete", "deletecollection", "admit", "*"}
	targets     = []string{string(policy.OnSample), string(policy.OnCompanion), string(policy.OnChild), string(policy.OnOther)}
	roles       = []string{string(policy.OfControl), string(policy.OfDecoy), string(policy.OfFormerMatch), string(policy.OfBystander)}
)

func (l *loader) loadWaivers() error {
	for i, waiver := range l.spec.Waivers {
		if err := l.checkWaiver(indexed("waivers", i), waiver); err != nil {
			return err
		}
	}
	for i, name := range l.spec.FailOn {
		if err := l.checkName(indexed("failOn", i), name); err != nil {
			return err
		}
	}
	l.Policy.Waivers, l.Policy.FailOn = l.spec.Waivers, l.spec.FailOn
	return nil
}

func (l *loader) checkWaiver(key string, waiver policy.Waiver) error {
	if waiver.Check == "" {
		return l.errorf(key, "a waiver needs `check`: a check's id, or a family")
	}
	if err := l.checkName(key+".check", waiver.Check); err != nil {
		return err
	}
	switch target := string(waiver.Target); {
	case strings.TrimSpace(waiver.Reason) == "":
		return l.errorf(key, "a waiver needs a reason, which the reports show")
	case waiver.Kind == "" && waiver.Subresource == "" && len(waiver.Kinds)+len(waiver.Verbs)+len(waiver.Fields)+len(waiver.Details) == 0:
		return l.errorf(key, "say what it is for, with `kind`, `subresource`, `verbs`, `fields` or `details`; `skip` is for a whole check")
	case waiver.Kind != "" && len(waiver.Kinds) > 0:
		return l.errorf(key, "give `kind` or `kinds`, not both")
	case l.positions.Has(key+".upTo") && waiver.UpTo < 1:
		return l.errorf(key+".upTo", "it must be at least 1; leave the key out to cover any size or count")
	case target != "" && !slices.Contains(targets, target):
		return l.errorf(key+".target", "%q is not a target; %s", target, yamlfile.Suggest(target, targets))
	case waiver.ChangesNothing && len(waiver.Fields) > 0:
		return l.errorf(key, "a write that changes nothing has no `fields`")
	}
	return l.checkWaiverValues(key, waiver)
}

func (l *loader) checkWaiverValues(key string, waiver policy.Waiver) error {
	lengths := map[string]int{
		".verbs": len(waiver.Verbs), ".kinds": len(waiver.Kinds), ".roles": len(waiver.Roles),
		".fields": len(waiver.Fields), ".details": len(waiver.Details),
	}
	// An empty list would be read as no list, and so cover everything.
	for name, length := range lengths {
		if l.positions.Has(key+name) && length == 0 {
			return l.errorf(key+name, "the list is empty; leave the key out to cover all")
		}
	}
	if err := l.checkWaiverKind(key+".kind", waiver.Kind); err != nil {
		return err
	}
	for i, kind := range waiver.Kinds {
		if err := l.checkWaiverKind(indexed(key+".kinds", i), kind); err != nil {
			return err
		}
	}
	for i, role := range waiver.Roles {
		if !slices.Contains(roles, string(role)) {
			return l.errorf(indexed(key+".roles", i), "%q is not a role; %s", role, yamlfile.Suggest(string(role), roles))
		}
	}
	for i, verb := range waiver.Verbs {
		if !slices.Contains(waiverVerbs, verb) {
			return l.errorf(indexed(key+".verbs", i), "%q is not a verb; %s", verb, yamlfile.Suggest(verb, waiverVerbs))
		}
	}
	for i, field := range waiver.Fields {
		if err := new(pointer.Pointer).UnmarshalText([]byte(field)); err != nil && field != policy.WholeObject {
			return l.errorf(indexed(key+".fields", i), "%v", err)
		}
	}
	return nil
}

func (l *loader) checkWaiverKind(key, kind string) error {
	if strings.ContainsAny(kind, "/*") || strings.ContainsFunc(kind, unicode.IsSpace) {
		return l.errorf(key, "name one kind as the finding does, such as StatefulSet, not %q", kind)
	}
	return nil
}
