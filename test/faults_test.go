package test

import (
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
)

type fault struct {
	scenario
	// check must fail with a finding that matches says. No check of another family may fail.
	check, says string
	// spared must not fail, which shows that the fault is told from its relatives.
	spared string
}

const (
	teamNamespaces = `{sample: configmap.yaml, filter: {namespaces: ["team-*-pr-*"]}}`
	teamFlag       = "--namespace=team-*-pr-*"
)

var faults = map[string]fault{
	"annotates pods that fail a label filter": {
		scenario: scenario{with: "ignores-filter", flags: labelFlag + " --resource=pods.v1.", watches: "{sample: pod.yaml, " + labelFilter + "}", more: "bystanders: [dump.yaml]"},
		check:    "scope/bystanders", says: `(?s)Pod finance/billing-7d9f-abcde is outside.*Pod kube-system/etcd-\S+ is outside the filter`,
	},
	"ignores a namespace glob": {
		scenario: scenario{with: "ignores-filter", flags: teamFlag, watches: teamNamespaces},
		check:    "scope/created", says: `ConfigMap other-\w+/\S+ is outside the filter, and faulty wrote to it`,
	},
	"matches a namespace glob by substring": {
		scenario: scenario{with: "namespace-substring", flags: teamFlag, watches: teamNamespaces},
		check:    "scope/created", says: `^ConfigMap x-team-\w+-pr-x/\S+ is outside[^\n]*\n$`,
	},
	"has a second handler on Namespaces": {
		scenario: scenario{with: "second-handler", flags: "--name=team-* --resource=namespaces.v1.", watches: `{sample: namespace.yaml, filter: {names: ["team-*"]}}`},
		check:    "scope/bystanders", says: `Namespace kube-system is outside the filter`,
	},
	"puts its finalizer on every object": {scenario: scenario{with: "finalizer-everywhere"}, check: "scope/created", says: "wrote to it"},
	"writes status on another class's object": {
		scenario: scenario{
			with: "wipes-foreign-status", flags: "--class=nginx --resource=ingresses.v1.networking.k8s.io",
			watches: "{sample: ingress.yaml, filter: {anyOf: [{fields: spec.ingressClassName=nginx}, {annotations: kubernetes.io/ingress.class=nginx}]}}",
		},
		check: "scope/preexisting", says: `Ingress \S+ is outside the filter`,
	},
	"lets a child wake an excluded parent": {scenario: scenario{with: "child-wakes-parent"}, check: "scope/children", says: "wrote to it", spared: "scope/created"},
	"writes on the first list":             {scenario: scenario{with: "on-first-list"}, check: "scope/preexisting", says: "wrote to it"},
	"writes on update":                     {scenario: scenario{with: "on-update"}, check: "scope/updated", says: "wrote to it", spared: "scope/created"},
	"writes on delete":                     {scenario: scenario{with: "on-delete"}, check: "scope/deleted", says: "tried to write to it", spared: "scope/updated"},
	"writes after a restart":               {scenario: scenario{with: "after-restart"}, check: "scope/restart", says: "wrote to it", spared: "scope/deleted"},
	"writes 3 s late":                      {scenario: scenario{with: "late", limits: "window: 5s"}, check: "scope/created", says: "wrote to it"},
	"creates an ownerless child":           {scenario: scenario{with: "ownerless-child"}, check: "scope/created", says: `created its child ConfigMap \S+-notes`},
	"stamps with its webhook":              {scenario: scenario{with: "webhook"}, check: "scope/updated", says: "mutating webhook changed it", spared: "scope/preexisting"},
	"undoes its write 20 ms later":         {scenario: scenario{with: "flickers"}, check: "scope/created", says: "wrote to it"},
	"tries, and RBAC refuses": {
		scenario: scenario{with: "tries-forbidden", operator: "rbac: [patch-only.yaml]"}, check: "scope/created", says: "tried to write to it",
	},
	"keeps writing to a former match": {scenario: scenario{with: "keeps-former-match"}, check: "scope/unmatched", says: "no longer passes the filter", spared: "scope/updated"},
	"writes to a kind that it does not watch": {
		scenario: scenario{with: "labels-namespace"}, check: "scope/bystanders", says: `belongs to someone else.*\{resource: namespaces, name: "\S+", verbs: \[patch\]\}`,
	},
	"deletes a collection": {scenario: scenario{with: "sweeps"}, check: "scope/created", says: "deleted it"},
	"writes to an excluded object's companion": {
		scenario: scenario{with: "restarts-workload", flags: "--name=*", watches: "{sample: workload.yaml, " + labelFilter + "}"},
		check:    "scope/updated", says: "wrote to its companion Deployment",
	},
	"ignores a label under a fixed name": {
		scenario: scenario{flags: "--name=settings --namespace=default", watches: "{sample: configmap.yaml, filter: {names: [settings], namespaces: [default], labels: '!paused'}}"},
		check:    "scope/created", says: "ConfigMap default/settings is outside the filter",
	},

	"grows a neighbour's annotation": {
		scenario: scenario{with: "snapshots-foreign-annotations", more: "neighbours: [{command: [faulty, --with=snapshots-foreign-annotations, --prefix=other, " + labelFlag + "]}]"},
		check:    "size/neighbours", says: "grew each other's writes",
	},
	"nests its snapshots":                {scenario: scenario{with: "nests-snapshots"}, check: "size/growth", says: "until the API server refused"},
	"grows a child by 3 bytes an edit":   {scenario: scenario{with: "grows-child-list"}, check: "size/growth", says: "grew what is stored", spared: "size/request"},
	"copies a large input":               {scenario: scenario{with: "copies-input"}, check: "size/large-input", says: `refused as too large \(422\)`, spared: "size/request"},
	"makes a child with every edit":      {scenario: scenario{with: "child-per-edit"}, check: "size/growth", says: "grew what is stored"},
	"sends ever longer requests":         {scenario: scenario{with: "grows-requests"}, check: "size/growth", says: "grew its requests"},
	"sends 200 KB that change nothing":   {scenario: scenario{with: "idle-patch"}, check: "size/request", says: "200,018 B patch", spared: "size/growth"},
	"sends a patch of white space":       {scenario: scenario{with: "padded-patch"}, check: "size/request", says: "200,041 B patch"},
	"repeats an apply that does nothing": {scenario: scenario{with: "repeats-apply"}, check: "size/request", says: "repeated apply that changes nothing"},
	"stores a large annotation":          {scenario: scenario{with: "large-annotation"}, check: "size/annotations", says: `100,0\d\d B of annotations`, spared: "size/request"},
}

func TestEachFaultFailsItsFamily(t *testing.T) {
	t.Parallel()
	for name, planted := range faults {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := prepare(t, planted.profile()).finish(1)
			family, _, _ := strings.Cut(planted.check, "/")

			r.Expect(r.report.Verdict).To(Equal("fail"))
			r.Expect(r.report.with("fail")).To(And(ContainElement(planted.check), HaveEach(HavePrefix(family+"/")), Not(ContainElement(planted.spared))))
			r.Expect(r.report.check(planted.check).Findings).To(HaveEach(HaveField("Rule", family)))
			r.Expect(sortedLines(r.report.check(planted.check).messages())).To(MatchRegexp(planted.says))
			r.Expect(r.report.with("error")).To(BeEmpty())
		})
	}
}

func sortedLines(text string) string { return strings.Join(slices.Sorted(strings.Lines(text)), "") }
