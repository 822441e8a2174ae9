package local

import (
	"context"
	"fmt"
	"slices"

	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	rbacclient "k8s.io/client-go/kubernetes/typed/rbac/v1"
	"k8s.io/client-go/util/retry"
)

// FillAggregatedRoles does once what kube-controller-manager would keep doing, and returns the names of those roles.
func FillAggregatedRoles(ctx context.Context, client rbacclient.ClusterRoleInterface) (names []string, err error) {
	err = retry.RetryOnConflict(retry.DefaultRetry, func() error {
		all, err := client.List(ctx, metav1.ListOptions{})
		if err != nil {
			return err
		}
		names = nil
		for _, role := range all.Items {
			if role.AggregationRule == nil {
				continue
			}
			names = append(names, role.Name)
			role.Rules = aggregatedRules(role, all.Items, map[string]bool{})
			if _, err := client.Update(ctx, &role, metav1.UpdateOptions{}); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return nil, fmt.Errorf("filling the aggregated roles: %w", err)
	}
	return names, nil
}

// aggregatedRules follows roles that are aggregated in turn, as admin takes edit and that takes view.
func aggregatedRules(role rbacv1.ClusterRole, all []rbacv1.ClusterRole, visited map[string]bool) (rules []rbacv1.PolicyRule) {
	visited[role.Name] = true
	if role.AggregationRule == nil {
		return role.Rules
	}
	for _, other := range all {
		if visited[other.Name] || !selects(role.AggregationRule, other) {
			continue
		}
		for _, rule := range aggregatedRules(other, all, visited) {
			if !slices.ContainsFunc(rules, func(known rbacv1.PolicyRule) bool { return equality.Semantic.DeepEqual(known, rule) }) {
				rules = append(rules, rule)
			}
		}
	}
	return rules
}

func selects(rule *rbacv1.AggregationRule, role rbacv1.ClusterRole) bool {
	return slices.ContainsFunc(rule.ClusterRoleSelectors, func(written metav1.LabelSelector) bool {
		selector, err := metav1.LabelSelectorAsSelector(&written)
		return err == nil && selector.Matches(labels.Set(role.Labels))
	})
}
