package rbac_test

import (
	"net/http"
	"testing"
	"time"

	rbacv1 "k8s.io/api/rbac/v1"

	jt "github.com/handsoff-e2e/handsoff/internal/judge/judgetest"
	"github.com/handsoff-e2e/handsoff/internal/ledger"
	"github.com/handsoff-e2e/handsoff/internal/ledger/policy"
)

var (
	granted   = ledger.Response{Status: http.StatusOK}
	ungranted = ledger.Response{Status: http.StatusForbidden, Ungranted: true}
)

func secrets(verb, namespace string) ledger.Request {
	return ledger.Request{Operator: jt.Operator, Verb: verb, Object: ledger.Ref{Resource: "secrets", Namespace: namespace}}
}

// read records a request that is no write, once for each response.
func read(l *jt.Ledger, request ledger.Request, responses ...ledger.Response) {
	for _, response := range responses {
		response.Request = l.Add(ledger.Entry{Request: &request})
		l.Add(ledger.Entry{Response: &response})
	}
}

func reads(request ledger.Request, responses ...ledger.Response) func(*jt.Ledger) {
	return func(l *jt.Ledger) { read(l, request, responses...) }
}

func runWithRole(t *testing.T, cases jt.Cases) {
	for name, c := range cases {
		steps := c.Steps
		c.Steps = func(l *jt.Ledger) {
			l.Add(ledger.Entry{Grant: &ledger.Grant{Kind: "ClusterRole", Name: "role"}})
			steps(l)
		}
		cases[name] = c
	}
	jt.Run(t, "rbac/refused", cases)
}

func TestRefused(t *testing.T) {
	declaring := func(refusal policy.Allow) func(*jt.Ledger) {
		return func(l *jt.Ledger) {
			l.History.Policy.Refusals = []policy.Allow{refusal}
			read(l, secrets("list", "ns"), ungranted)
		}
	}
	exec := ledger.Request{Operator: jt.Operator, Verb: "create", ByGet: true, Object: ledger.Ref{Resource: "pods", Namespace: "ns", Name: "a"}, Subresource: "exec"}
	execs := func(response ledger.Response) func(*jt.Ledger) {
		return jt.OnControl(func(l *jt.Ledger, control ledger.Ref) {
			l.Store(exec.Object, jt.OwnedBy(control.Name))
			read(l, exec, response)
		})
	}
	jt.Run(t, "rbac/refused", jt.Cases{"no roles": {Skips: "not exercised: op runs as cluster-admin", Steps: func(*jt.Ledger) {}}})
	runWithRole(t, jt.Cases{
		"a granted read": {Steps: reads(secrets("list", "ns"), granted), Passes: "RBAC refused nothing that the profile does not expect"},
		"a refused read": {
			Steps: reads(secrets("list", "ns"), ungranted),
			Fails: "RBAC refused op's list of secrets in namespace ns; if that is meant to be, add to `refusals`: {resource: secrets, verbs: [list]}",
		},
		"one across the cluster": {Steps: reads(secrets("watch", ""), ungranted), Fails: "op's watch of secrets across the cluster"},
		"one of a path": {
			Steps: reads(ledger.Request{Operator: jt.Operator, Verb: "get", Object: ledger.Ref{Name: "/metrics"}}, ungranted), Fails: "op's get of /metrics",
		},
		"two namespaces, as one finding": {Fails: "in namespace first", Steps: func(l *jt.Ledger) {
			read(l, secrets("list", "first"), ungranted)
			read(l, secrets("list", "second"), ungranted)
		}},
		"one that is granted later": {Steps: reads(secrets("list", "ns"), ungranted, granted)},
		"one that is granted in another namespace": {Fails: "in namespace second", Steps: func(l *jt.Ledger) {
			read(l, secrets("list", "first"), granted)
			read(l, secrets("list", "second"), ungranted)
		}},
		"one that the profile declares":       {Steps: declaring(policy.Allow{Resource: "secrets", Verbs: []string{"list"}})},
		"one with another verb than declared": {Steps: declaring(policy.Allow{Resource: "secrets", Verbs: []string{"get"}}), Fails: "op's list of secrets"},
		"a neighbour's":                       {Steps: reads(ledger.Request{Operator: jt.Neighbour, Verb: "list", Object: jt.ConfigMap("")}, ungranted)},

		"an exec by WebSocket that lacks get": {Steps: execs(ungranted), Fails: "op's get of pods/exec"},
		"one that lacks create": {
			Steps: execs(ledger.Response{Status: http.StatusForbidden, Ungranted: true, Message: "cannot create resource"}), Fails: "op's create of pods/exec",
		},

		"a write that is tried again and again, which is no loop": {Fails: "op's patch of configmaps", Steps: jt.OnControl(func(l *jt.Ledger, control ledger.Ref) {
			l.Repeat(20, time.Second, func(int) { l.Refuse(jt.Patch(control), ungranted) })
		})},
		"a write that admission refuses": {Steps: func(l *jt.Ledger) {
			l.Refuse(jt.Patch(l.Control("control")), ledger.Response{Status: http.StatusForbidden})
		}},
		"a create that is granted later under another name": {Steps: func(l *jt.Ledger) {
			l.Refuse(ledger.Request{Verb: "create", Object: jt.ConfigMap("first")}, ungranted)
			l.Create(jt.ConfigMap("second"))
		}},
		"a write that is out of scope anyway": {Check: "scope/bystanders", Fails: "tried to write to it", Steps: func(l *jt.Ledger) {
			l.Refuse(jt.Patch(jt.ConfigMap("theirs")), ungranted)
		}},
	})
}

func TestUnused(t *testing.T) {
	// The operator watches the Secrets in ns, under a role with one rule.
	role := func(namespace string, resources []string, verbs ...string) func(*jt.Ledger) {
		return func(l *jt.Ledger) {
			rule := rbacv1.PolicyRule{APIGroups: []string{""}, Resources: resources, Verbs: verbs}
			l.Add(ledger.Entry{Grant: &ledger.Grant{Kind: "Role", Namespace: namespace, Name: "role", Rules: []rbacv1.PolicyRule{rule}}})
			read(l, secrets("watch", "ns"), granted)
		}
	}
	onSecrets := []string{"secrets"}
	jt.Run(t, "rbac/unused", jt.Cases{
		"what it used":                               {Steps: role("ns", onSecrets, "list", "watch"), Passes: "it used all that 1 role grants"},
		"a verb more":                                {Steps: role("ns", onSecrets, "watch", "delete"), Warns: "Role ns/role grants what op never used: delete on secrets"},
		"a role in another namespace":                {Steps: role("elsewhere", onSecrets, "watch"), Warns: "watch on secrets"},
		"every verb":                                 {Steps: role("ns", onSecrets, "*"), Warns: "get, create, update, patch, delete, deletecollection on secrets"},
		"a verb that only admission asks for":        {Steps: role("ns", []string{"roles"}, "bind")},
		"a subresource that only admission asks for": {Steps: role("ns", []string{"secrets/finalizers"}, "update")},
		"a verb more, with a custom kind whose fields were not tried": {
			Steps: func(l *jt.Ledger) {
				role("ns", onSecrets, "watch", "delete")(l)
				widgets := secrets("watch", "ns")
				widgets.Object.Group, widgets.Object.Resource = "demo.example", "widgets"
				read(l, widgets, granted)
			},
			Skips: "may be for fields of widgets.demo.example",
		},
		"more than a message can show": {
			Steps: role("ns", []string{"pods", "nodes", "services", "endpoints"}, "get"),
			Warns: "get on services; 1 other", Fields: []string{"get on pods", "get on nodes", "get on services", "get on endpoints"},
		},
	})
}

func TestGrantsForLeaderElection(t *testing.T) {
	get := func(group string, resources ...string) rbacv1.PolicyRule {
		return rbacv1.PolicyRule{APIGroups: []string{group}, Resources: resources, Verbs: []string{"get"}}
	}
	leases := get("coordination.k8s.io", "leases")
	roles := func(elects bool, main ...rbacv1.PolicyRule) func(*jt.Ledger) {
		return func(l *jt.Ledger) {
			l.Add(ledger.Entry{Grant: &ledger.Grant{Kind: "Role", Namespace: "ns", Name: "election", Rules: []rbacv1.PolicyRule{leases, get("", "configmaps")}}})
			if main != nil {
				l.Add(ledger.Entry{Grant: &ledger.Grant{Kind: "ClusterRole", Name: "main", Rules: main}})
			}
			read(l, secrets("get", "ns"), granted)
			if elects {
				read(l, ledger.Request{Operator: jt.Operator, Verb: "get", Object: jt.Lease("lock")}, granted)
			}
		}
	}
	jt.Run(t, "rbac/unused", jt.Cases{
		"with election off":                 {Steps: roles(false, get("", "secrets")), Passes: "it used all that 1 role grants, leader election aside, which was off"},
		"with election on":                  {Steps: roles(true, get("", "secrets")), Warns: "Role ns/election grants what op never used: get on configmaps"},
		"with election on, and more to say": {Steps: roles(true, get("", "pods")), Warns: "ClusterRole main", Also: []string{"rbac/unused"}},
		"in a role that grants more":        {Steps: roles(false, leases, get("", "secrets", "pods")), Warns: "ClusterRole main", Fields: []string{"get on pods"}},
		"and no other role":                 {Steps: roles(false), Skips: "not exercised: no role is bound to op"},
	})
}
