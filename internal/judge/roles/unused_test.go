package roles

import (
	"testing"

	. "github.com/onsi/gomega"
	rbacv1 "k8s.io/api/rbac/v1"

	"github.com/handsoff-e2e/handsoff/internal/ledger"
	"github.com/handsoff-e2e/handsoff/internal/ledger/history"
)

func TestAGrantIsUsedOnlyByARequestThatItCovers(t *testing.T) {
	use := func(verb, namespace string, created bool) *history.Use {
		return &history.Use{Access: history.Access{Verb: verb, Ref: ledger.Ref{Resource: "pods", Namespace: namespace, Name: "a"}}, Granted: 1, Created: created}
	}
	uses := []*history.Use{use("watch", "shop", false), use("patch", "shop", true), use("delete", "other", false)}
	for want, rule := range map[string]rbacv1.PolicyRule{
		"get, update, delete, deletecollection on pods": {Resources: []string{"pods", "pods/finalizers"}, Verbs: []string{"*"}},
		"patch on pods":        {Resources: []string{"pods"}, Verbs: []string{"patch", "bind"}, ResourceNames: []string{"b"}},
		"patch on pods/status": {Resources: []string{"pods", "pods/status"}, Verbs: []string{"patch"}},
		"watch on *":           {Resources: []string{"*"}, Verbs: []string{"watch"}},
	} {
		rule.APIGroups = []string{""}
		NewWithT(t).Expect(Unused(ledger.Grant{Namespace: "shop", Rules: []rbacv1.PolicyRule{rule}}, uses)).To(ConsistOf(want))
	}
}
