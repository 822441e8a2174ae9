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

func (l *loader) loadPolicy() {
	l.Policy.Limits, l.Policy.Allow, l.Policy.Refusals = l.spec.Limits.Limits, l.spec.Allow, l.spec.Refusals
	l.RunLimit = time.Duration(l.spec.Limits.Run)
	if l.Idle = cmp.Or(time.Duration(l.spec.Limits.Idle), 7*24*time.Hour); l.Idle > policy.LongestIdle {
		l.refuse("limits.idle", "it can be at most %.0fh, as the API server's own certificate must last", policy.LongestIdle.Hours())
	}
	l.checkLimits("limits", l.Policy.Limits)
	for key, allow := range items("allow", l.spec.Allow) {
		l.checkAllow(key, allow, "a verb that writes", writeVerbs)
	}
	for key, refusal := range items("refusals", l.spec.Refusals) {
		l.checkAllow(key, refusal, "a verb of RBAC", rbacVerbs)
	}
	for i, spec := range l.spec.Watches {
		key := indexed("watches", i)
		l.checkLimits(key+".limits", spec.Limits)
		for key, heartbeat := range items(key+".heartbeats", spec.Heartbeats) {
			if heartbeat.Path == "" || heartbeat.Every == 0 {
				l.refuse(key, "a heartbeat needs both `path` and `every`")
			}
		}
		for key, owned := range items(key+".owns", spec.Owns) {
			l.checkResource(key, owned.Resource)
		}
		l.Policy.Watches = append(l.Policy.Watches, policy.Watch{
			Kind: l.Watches[i].Kind.Kind, Passive: spec.Passive, Heartbeats: spec.Heartbeats, Owns: spec.Owns, Limits: spec.Limits,
			NeedsWorkingState: spec.needsWorkingState(), Ready: spec.Ready.Expression, Unreachable: spec.Ready.Unreachable,
		})
	}
	l.loadWaivers()
}

func (l *loader) checkLimits(key string, limits policy.Limits) {
	if l.positions.Has(key+".edits") && limits.Edits < minEdits {
		l.refuse(key+".edits", "growth cannot be told from fewer than %d edits", minEdits)
	}
	for name, count := range map[string]int{".writesPerChange": limits.WritesPerChange, ".eventsPerChange": limits.EventsPerChange} {
		if l.positions.Has(key+name) && count < 1 {
			l.refuse(key+name, "it must be at least 1")
		}
	}
	for _, resource := range slices.Sorted(maps.Keys(limits.Resources)) {
		l.checkResource(key+".resources."+resource, resource)
	}
}

func (l *loader) checkResource(key, resource string) {
	if resource == "" || resource != strings.ToLower(resource) || strings.Contains(resource, "/") {
		l.refuse(key, "name a resource in the lower-case plural, such as configmaps or deployments.apps, not %q", resource)
	}
}

func (l *loader) checkAllow(key string, allow policy.Allow, what string, verbs []string) {
	l.checkResource(key+".resource", allow.Resource)
	for _, glob := range []string{allow.Group, allow.Subresource, allow.Namespace, allow.Name} {
		if _, err := path.Match(glob, ""); err != nil {
			l.refuse(key, "%q is not a valid glob", glob)
		}
	}
	for key, verb := range items(key+".verbs", allow.Verbs) {
		l.checkChoice(key, verb, what, verbs)
	}
}

func (l *loader) loadSkips() {
	for key, skip := range items("skip", l.spec.Skip) {
		l.checkName(key+".check", skip.Check)
		if strings.TrimSpace(skip.Reason) == "" {
			l.refuse(key, "a skip needs a reason, which the reports show")
		}
	}
	l.Skip = l.spec.Skip
}

func (l *loader) checkName(key, name string) {
	if !slices.ContainsFunc(l.options.Checks, func(id string) bool { return Selects(name, id) }) {
		l.refuse(key, "unknown check %q; %s", name, yamlfile.Suggest(name, l.options.Checks))
	}
}

// Selects reports whether a name, which is a check's id or a family, covers the check.
func Selects(name, id string) bool { return policy.Selects(name, id) }
