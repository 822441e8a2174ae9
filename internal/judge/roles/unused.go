package roles

import (
	"slices"
	"strings"

	rbacv1 "k8s.io/api/rbac/v1"

	"github.com/handsoff-e2e/handsoff/internal/ledger"
	"github.com/handsoff-e2e/handsoff/internal/ledger/history"
)

// requestVerbs are those that a request can show. Admission asks for the others, such as bind and use, out of sight.
var requestVerbs = []string{"get", "list", "watch", "create", "update", "patch", "delete", "deletecollection"}

// Unused lists what a role grants and no request needed, one resource an entry: "delete, patch on pods".
func Unused(grant ledger.Grant, uses []*history.Use) (unused []string) {
	for _, rule := range grant.Rules {
		verbs := rule.Verbs
		if slices.Contains(verbs, rbacv1.VerbAll) {
			verbs = requestVerbs
		}
		for _, group := range rule.APIGroups {
			for _, resource := range rule.Resources {
				target := history.Access{Ref: ledger.Ref{Group: group}}
				if target.Resource, target.Subresource, _ = strings.Cut(resource, "/"); target.Subresource == "finalizers" {
					// Admission asks for this too, where an owner reference blocks deletion.
					continue
				}
				idle := slices.DeleteFunc(slices.Clone(verbs), func(verb string) bool {
					return !slices.Contains(requestVerbs, verb) || slices.ContainsFunc(uses, func(use *history.Use) bool {
						return use.Group == group && resourceOf(use.Access) == resource && slices.Contains(verbsOf(use), verb) && reaches(grant, rule, use)
					})
				})
				// No use has a wildcard for its resource, so one is always too wide.
				if entry := strings.Join(idle, ", ") + " on " + Target(target); len(idle) > 0 && !slices.Contains(unused, entry) {
					unused = append(unused, entry)
				}
			}
		}
	}
	return unused
}

func reaches(grant ledger.Grant, rule rbacv1.PolicyRule, use *history.Use) bool {
	return (grant.Namespace == "" || grant.Namespace == namespaceOf(use.Access)) && (len(rule.ResourceNames) == 0 || slices.Contains(rule.ResourceNames, use.Name))
}

// namespaceOf follows RBAC, to which a Namespace is in itself.
func namespaceOf(access history.Access) string {
	if access.Is("namespaces") {
		return access.Name
	}
	return access.Namespace
}
