package roles

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	rbacv1 "k8s.io/api/rbac/v1"
	"sigs.k8s.io/yaml"

	"github.com/handsoff-e2e/handsoff/internal/ledger/history"
)

// need is a verb on a resource or a path, in one namespace or with none across the cluster.
type need struct{ namespace, group, resource, path, verb string }

// Least returns, as YAML, a ClusterRole and the Roles that cover each request that was granted, and no other verb.
func Least(h *history.History) []byte {
	needs := map[need]bool{}
	for _, use := range h.Uses {
		for _, verb := range verbsOf(use) {
			n := need{namespace: use.Namespace, group: use.Group, resource: resourceOf(use.Access), verb: verb}
			if use.Resource == "" {
				n.path = use.Name
			}
			if isMadeUp(h, use.Namespace) {
				n.namespace = ""
			}
			if !isOpen(use.Access) {
				needs[n] = true
			}
		}
	}
	byNamespace := map[string][]need{}
	for n := range needs {
		everywhere := n
		if everywhere.namespace = ""; n.namespace == "" || !needs[everywhere] {
			byNamespace[n.namespace] = append(byNamespace[n.namespace], n)
		}
	}
	text := fmt.Appendf(nil, "# The least roles that cover what %s was granted in one run.\n"+
		"# A path that the run did not take may need more, and so may admission.\n", h.Operator)
	for _, namespace := range slices.Sorted(maps.Keys(byNamespace)) {
		text = fmt.Appendf(text, "---\n%s", manifest(h.Operator, namespace, rulesFor(byNamespace[namespace])))
	}
	return text
}

// isMadeUp reports whether a namespace has a name that only this run gave it. Any other could take its place.
func isMadeUp(h *history.History, namespace string) bool {
	version := h.NamespaceNamed(namespace).Latest()
	return version != nil && len(version.Tokens) > 0
}

// rulesFor gives resources that have the same group and verbs one rule.
func rulesFor(needs []need) (rules []rbacv1.PolicyRule) {
	verbs := map[need][]string{}
	for _, n := range needs {
		target := need{group: n.group, resource: n.resource, path: n.path}
		verbs[target] = append(verbs[target], n.verb)
	}
	for _, target := range slices.SortedFunc(maps.Keys(verbs), func(a, b need) int { return strings.Compare(fmt.Sprint(a), fmt.Sprint(b)) }) {
		rule := rbacv1.PolicyRule{Verbs: slices.Sorted(slices.Values(verbs[target])), APIGroups: []string{target.group}}
		alike := slices.IndexFunc(rules, func(other rbacv1.PolicyRule) bool {
			return slices.Equal(other.Verbs, rule.Verbs) && slices.Equal(other.APIGroups, rule.APIGroups)
		})
		switch {
		case target.path != "":
			rules = append(rules, rbacv1.PolicyRule{Verbs: rule.Verbs, NonResourceURLs: []string{target.path}})
		case alike >= 0:
			rules[alike].Resources = append(rules[alike].Resources, target.resource)
		default:
			rule.Resources = []string{target.resource}
			rules = append(rules, rule)
		}
	}
	return rules
}

func manifest(name, namespace string, rules []rbacv1.PolicyRule) []byte {
	role := rbacv1.Role{Rules: rules}
	role.APIVersion, role.Kind = rbacv1.SchemeGroupVersion.String(), "Role"
	role.Name, role.Namespace = name, namespace
	if namespace == "" {
		role.Kind = "ClusterRole"
	}
	text, _ := yaml.Marshal(role) // It holds only strings.
	return text
}
