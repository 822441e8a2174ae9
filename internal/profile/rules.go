package profile

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/handsoff-e2e/handsoff/internal/base/yamlfile"
	"github.com/handsoff-e2e/handsoff/internal/ledger/policy"
)

var (
	writeVerbs = []string{"create", "update", "patch", "apply", "delete", "deletecollection", "*"}
	rbacVerbs  = []string{"get", "list", "watch", "create", "update", "patch", "delete", "deletecollection", "*"}
)

// minEdits gives each third of a series two values.
const minEdits = 6

func (l *loader) loadPolicy() error {
	l.Policy.Limits, l.Policy.Allow, l.Policy.Refusals = l.spec.Limits.Limits, l.spec.Allow, l.spec.Refusals
	l.RunLimit = time.Duration(l.spec.Limits.Run)
	if l.Idle = cmp.Or(time.Duration(l.spec.Limits.Idle), 7*24*time.Hour); l.Idle > policy.LongestIdle {
		return l.errorf("limits.idle", "it can be at most %.0fh, as the API server's own certificate must last", policy.LongestIdle.Hours())
	}
	if err := l.checkLimits("limits", l.Policy.Limits); err != nil {
		return err
	}
	for i, allow := range l.spec.Allow {
		if err := l.checkAllow(indexed("allow", i), allow, writeVerbs, "that writes"); err != nil {
			return err
		}
	}
	for i, refusal := range l.spec.Refusals {
		if err := l.checkAllow(indexed("refusals", i), refusal, rbacVerbs, "of RBAC"); err != nil {
			return err
		}
	}
	for i, spec := range l.spec.Watches {
		key := indexed("watches", i)
		if err := l.checkLimits(key+".limits", spec.Limits); err != nil {
			return err
		}
		for n, heartbeat := range spec.Heartbeats {
			if heartbeat.Path == "" || heartbeat.Every == 0 {
				return l.errorf(indexed(key+".heartbeats", n), "a heartbeat needs both `path` and `every`")
			}
		}
		for n, owned := range spec.Owns {
			if err := l.checkResource(indexed(key+".owns", n), owned.Resource); err != nil {
				return err
			}
		}
		l.Policy.Watches = append(l.Policy.Watches, policy.Watch{
			Kind: l.Watches[i].Kind.Kind, Passive: spec.Passive, Heartbeats: spec.Heartbeats, Owns: spec.Owns, Limits: spec.Limits,
			NeedsWorkingState: spec.needsWorkingState(), Ready: spec.Ready.Expression, Unreachable: spec.Ready.Unreachable,
		})
	}
	return nil
}

func (l *loader) checkLimits(key string, limits policy.Limits) error {
	if l.positions.Has(key+".edits") && limits.Edits < minEdits {
		return l.errorf(key+".edits", "growth cannot be told from fewer than %d edits", minEdits)
	}
	for name, count := range map[string]int{".writesPerChange": limits.WritesPerChange, ".eventsPerChange": limits.EventsPerChange} {
		if l.positions.Has(key+name) && count < 1 {
			return l.errorf(key+name, "it must be at least 1")
		}
	}
	for _, resource := range slices.Sorted(maps.Keys(limits.Resources)) {
		if err := l.checkResource(key+".resources."+resource, resource); err != nil {
			return err
		}
	}
	return nil
}

func (l *loader) checkResource(key, resource string) error {
	if resource == "" || resource != strings.ToLower(resource) || strings.Contains(resource, "/") {
		return l.errorf(key, "name a resource in the lower-case plural, such as configmaps or deployments.apps, not %q", resource)
	}
	return nil
}

func (l *loader) checkAllow(key string, allow policy.Allow, verbs []string, kind string) error {
	if err := l.checkResource(key+".resource", allow.Resource); err != nil {
		return err
	}
	for _, glob := range []string{allow.Group, allow.Subresource, allow.Namespace, allow.Name} {
		if _, err := path.Match(glob, ""); err != nil {
			return l.errorf(key, "%q is not a valid glob", glob)
		}
	}
	for i, verb := range allow.Verbs {
		if !slices.Contains(verbs, verb) {
			return l.errorf(indexed(key+".verbs", i), "%q is not a verb %s; %s", verb, kind, yamlfile.Suggest(verb, verbs))
		}
	}
	return nil
}

func (l *loader) loadSkips() error {
	for i, skip := range l.spec.Skip {
		key := indexed("skip", i)
		if err := l.checkName(key+".check", skip.Check); err != nil {
			return err
		}
		if strings.TrimSpace(skip.Reason) == "" {
			return l.errorf(key, "a skip needs a reason, which the reports show")
		}
	}
	l.Skip = l.spec.Skip
	return nil
}

func (l *loader) checkName(key, name string) error {
	if !slices.ContainsFunc(l.options.Checks, func(id string) bool { return Selects(name, id) }) {
		return l.errorf(key, "unknown check %q; %s", name, yamlfile.Suggest(name, l.options.Checks))
	}
	return nil
}

// Selects reports whether a name, which is a check's id or a family, covers the check.
func Selects(name, id string) bool { return policy.Selects(name, id) }
