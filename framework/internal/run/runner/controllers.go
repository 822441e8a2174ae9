package runner

import (
	"fmt"
	"slices"

	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/handsoff-e2e/handsoff/framework/internal/cluster/providers/local"
	"github.com/handsoff-e2e/handsoff/framework/internal/judge"
	"github.com/handsoff-e2e/handsoff/framework/internal/judge/rule"
	"github.com/handsoff-e2e/handsoff/framework/internal/ledger"
	"github.com/handsoff-e2e/handsoff/framework/internal/profile"
	"github.com/handsoff-e2e/handsoff/framework/internal/run/fixture"
)

const needsControllerManager = "it needs kube-controller-manager, which this cluster lacks: "

// doWithoutControllerManager lets an operator with aggregated roles work. Its rbac checks are
// skipped all the same, as a role that is made or changed later reaches no aggregated one.
func (r *run) doWithoutControllerManager() error {
	if !r.access.NoControllerManager {
		return nil
	}
	aggregated, err := local.FillAggregatedRoles(r.ctx, r.maker.Client.Typed.RbacV1().ClusterRoles())
	if err != nil {
		return err
	}
	bound, err := r.boundClusterRoles()
	if err != nil {
		return err
	}
	if i := slices.IndexFunc(bound, func(role string) bool { return slices.Contains(aggregated, role) }); i >= 0 {
		r.waive(judge.Needing(rule.AggregatedRoles), fmt.Sprintf("%sthe ClusterRole %s is aggregated, and was filled only once", needsControllerManager, bound[i]))
	}
	return nil
}

// boundClusterRoles lists those that the operator's accounts hold, anywhere.
func (r *run) boundClusterRoles() (names []string, err error) {
	rbac := r.maker.Client.Typed.RbacV1()
	bindings, err := rbac.RoleBindings("").List(r.ctx, metav1.ListOptions{})
	if err != nil {
		return nil, fmt.Errorf("listing the RoleBindings: %w", err)
	}
	global, err := rbac.ClusterRoleBindings().List(r.ctx, metav1.ListOptions{})
	if err != nil {
		return nil, fmt.Errorf("listing the ClusterRoleBindings: %w", err)
	}
	for _, binding := range global.Items {
		bindings.Items = append(bindings.Items, rbacv1.RoleBinding{Subjects: binding.Subjects, RoleRef: binding.RoleRef})
	}
	isOperator := func(subject rbacv1.Subject) bool {
		return slices.Contains(r.users, fixture.Identity{Namespace: subject.Namespace, Name: subject.Name}.User())
	}
	for _, binding := range bindings.Items {
		if binding.RoleRef.Kind == "ClusterRole" && slices.ContainsFunc(binding.Subjects, isOperator) {
			names = append(names, binding.RoleRef.Name)
		}
	}
	return names, nil
}

// waive skips checks, with their findings.
func (r *run) waive(checks []string, reason string) {
	for _, check := range checks {
		r.journal.Remark(check, ledger.Waived, reason)
	}
}

// keepsItsName reports whether a copy would stay Terminating, under a name that the next copy needs.
func (r *run) keepsItsName(draft profile.Draft) bool {
	isNamespace := draft.Object.GroupVersionKind().GroupKind() == schema.GroupKind{Kind: "Namespace"}
	return r.access.NoControllerManager && isNamespace && draft.Fixed()
}

const namespaceKeepsItsName = needsControllerManager + "a Namespace with a fixed name cannot be deleted and made again"

// requireReusableControls ends a run that could make only one control of a watch.
func (r *run) requireReusableControls() error {
	if !slices.ContainsFunc(r.profile.Watches, func(watch profile.Watch) bool { return r.keepsItsName(watch.Control) }) {
		return nil
	}
	for _, check := range r.config.Checks {
		r.journal.Remark(check.ID, ledger.Skipped, namespaceKeepsItsName)
	}
	return inconclusiveError("every check was skipped, as " + namespaceKeepsItsName)
}
