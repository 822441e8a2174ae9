package roles

import (
	"net/http"
	"testing"

	. "github.com/onsi/gomega"
	rbacv1 "k8s.io/api/rbac/v1"

	"github.com/handsoff-e2e/handsoff/internal/ledger"
	"github.com/handsoff-e2e/handsoff/internal/ledger/history"
)

func execOn(version string, byGet bool, response ledger.Response) *history.History {
	h := history.New()
	h.Add(ledger.Entry{Seq: 1, Cluster: &ledger.Cluster{Version: version}})
	h.Add(ledger.Entry{Seq: 2, Request: &ledger.Request{
		Verb: "create", ByGet: byGet, Object: ledger.Ref{Resource: "pods", Namespace: "shop", Name: "a"}, Subresource: "exec",
	}})
	response.Request = 2
	h.Add(ledger.Entry{Seq: 3, Response: &response})
	return h
}

func TestAnExecNeedsTheVerbsThatRBACAsksFor(t *testing.T) {
	grant := ledger.Grant{Rules: []rbacv1.PolicyRule{{APIGroups: []string{""}, Resources: []string{"pods/exec"}, Verbs: []string{"get", "create"}}}}
	for _, c := range []struct {
		version string
		byGet   bool
		least   string
		unused  []string
	}{
		{"v1.34.3", true, "  - get\n", []string{"create on pods/exec"}},
		{"v1.35.0-eks-1", true, "  - create\n  - get\n", nil},
		{"v1.35.0", false, "  - create\n", []string{"get on pods/exec"}},
	} {
		g, h := NewWithT(t), execOn(c.version, c.byGet, ledger.Response{Status: http.StatusSwitchingProtocols})
		g.Expect(string(Least(h))).To(HaveSuffix("verbs:\n"+c.least), c.version)
		g.Expect(Unused(grant, h.Uses)).To(Equal(c.unused), c.version)
	}
}

func TestARefusedWebSocketNamesTheVerbThatIsMissing(t *testing.T) {
	for _, verb := range []string{"get", "create"} {
		h := execOn("v1.35.0", true, ledger.Response{Status: http.StatusForbidden, Ungranted: true, Message: `User "op" cannot ` + verb + " resource"})
		NewWithT(t).Expect(h.Uses).To(ContainElement(And(HaveField("Verb", verb), HaveField("Refused", 1))))
	}
}
