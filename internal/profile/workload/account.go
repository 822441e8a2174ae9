package workload

import (
	"slices"

	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/handsoff-e2e/handsoff/internal/base/yamlfile"
)

// BoundAccount is a ServiceAccount as a binding names it. Its Namespace is empty if a RoleBinding leaves that to its own.
type BoundAccount struct {
	rbacv1.Subject
	Binding yamlfile.Object
}

// BoundAccounts lists those of each RoleBinding and ClusterRoleBinding.
func BoundAccounts(objects []yamlfile.Object) (accounts []BoundAccount) {
	for _, object := range objects {
		var binding rbacv1.RoleBinding
		isBinding := object.GetKind() == "RoleBinding" || object.GetKind() == "ClusterRoleBinding"
		if !isBinding || runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, &binding) != nil {
			continue
		}
		for _, subject := range binding.Subjects {
			if subject.Kind == rbacv1.ServiceAccountKind {
				accounts = append(accounts, BoundAccount{subject, object})
			}
		}
	}
	return accounts
}

// BoundNamespace is the first that a binding gives for an account of that name, or "".
func BoundNamespace(objects []yamlfile.Object, account string) string {
	accounts := BoundAccounts(objects)
	if i := slices.IndexFunc(accounts, func(bound BoundAccount) bool { return bound.Name == account && bound.Namespace != "" }); i >= 0 {
		return accounts[i].Namespace
	}
	return ""
}
