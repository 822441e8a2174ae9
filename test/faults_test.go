package test

import (
	"slices"
	"strings"

	. "github.com/onsi/gomega"
)

type fault struct {
	scenario
	// check must fail with a finding that matches says, and no check of another family.
	check, says string
	// spared must not fail, which shows that the fault is told from its relatives.
	spared string
	// also is a check of another family that the fault rightly fails.
	also string
	// only, if set, saves time on a fault that is a variation of another.
	only string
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
		check:    "scope/created", says: `^(ConfigMap x-team-\w+-pr-x/\S+ is outside[^\n]*\n)+$`,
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
	"writes on delete":                     {scenario: scenario{with: "on-delete"}, check: "scope/deleted", says: "tried to write to it", also: "rbac/refused", spared: "scope/updated"},
	"writes after a restart":               {scenario: scenario{with: "after-restart"}, check: "scope/restart", says: "wrote to it", spared: "scope/deleted"},
	"writes 3 s late":                      {scenario: scenario{with: "late"}, check: "scope/created", says: "wrote to it"},
	"creates an ownerless child":           {scenario: scenario{with: "ownerless-child"}, check: "scope/created", says: `created its child ConfigMap \S+-notes`, also: "churn/related"},
	"stamps with its webhook":              {scenario: scenario{with: "webhook"}, check: "scope/updated", says: "mutating webhook changed it", spared: "scope/preexisting", also: "collision/namesake"},
	"replaces one of the cluster's ClusterRoles": {
		scenario: scenario{with: "recreates-role"}, only: "scope/bystanders",
		check: "scope/bystanders", says: "ClusterRole system:node-problem-detector belongs to someone else, and faulty deleted it",
	},
	"undoes its write 20 ms later": {scenario: scenario{with: "flickers"}, check: "scope/created", says: "wrote to it"},
	"tries, and RBAC refuses": {
		scenario: scenario{with: "tries-forbidden", operator: "rbac: [patch-only.yaml]"}, check: "scope/created", says: "tried to write to it",
		also: "rbac/refused",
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
	"names a match on someone else's object": {
		scenario: scenario{with: "signs-foreign"}, check: "scope/bystanders", says: "Namespace kube-system belongs to someone else", only: "scope/created",
	},
	"marks what stands beside a match with a fixed companion": {
		scenario: scenario{with: "marks-siblings", watches: "{sample: with-settings.yaml, " + labelFilter + "}"},
		check:    "scope/created", says: "wrote to it", only: "scope/created",
	},
	"marks what stands beside a match with a fixed name": {
		scenario: scenario{with: "marks-siblings", flags: "--name=settings", watches: "{sample: configmap.yaml, filter: {names: [settings]}}"},
		check:    "scope/created", says: "wrote to it", only: "scope/created",
	},
	"answers an exit with a new annotation": {scenario: scenario{with: "marks-on-exit"}, check: "scope/unmatched", says: "no longer passes the filter", only: "scope/unmatched"},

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
	"repeats an apply that does nothing": {scenario: scenario{with: "repeats-apply"}, check: "size/request", says: "repeated apply that changes nothing", also: "collision/name"},
	"stores a large annotation":          {scenario: scenario{with: "large-annotation"}, check: "size/annotations", says: `100,0\d\d B of annotations`, spared: "size/request"},
	"patches a journal that names the large control": {
		scenario: scenario{with: "grows-journal"}, check: "size/request", says: "patch to ConfigMap default/demo-journal", only: "size",
	},

	"is woken by its own timestamp in status": {
		scenario: widgets("timestamp-loop", "widget.yaml"), check: "quiet/idle", says: `in a loop that changes only timestamps: \d+ in .* to Widget`,
	},
	"patches nothing on a timer": {scenario: scenario{with: "idle-patch-loop"}, check: "quiet/idle", says: "in a loop that changes nothing"},
	"loops only when a round takes over a second": {
		scenario: widgets("slow-round-loop", "widget.yaml, ready: has(object.status)"), check: "quiet/slow-rounds", says: "^once a round takes over a second, .* only timestamps", spared: "quiet/idle",
		// With more objects, a busy machine makes every round slow.
		only: "quiet/slow-rounds", also: "restart/unchanged",
	},
	"reorders a list":         {scenario: scenario{with: "shuffles"}, check: "quiet/idle", says: "changes only an order", only: "quiet/idle"},
	"sets two values in turn": {scenario: scenario{with: "flip-flops"}, check: "quiet/idle", says: "two values in turn", only: "quiet/idle"},
	"fights a neighbour": {
		scenario: scenario{with: "claims", more: "neighbours: [{name: rival, command: [faulty, --with=claims, --prefix=other, " + labelFlag + "]}]"},
		check:    "quiet/idle", says: "in a fight with rival", only: "quiet/idle",
	},
	"beats faster than it declares": {
		scenario: scenario{with: "heartbeat", watches: "{sample: configmap.yaml, heartbeats: [{path: /metadata/annotations/demo~1alive, every: 10s}], " + labelFilter + "}"},
		check:    "quiet/idle", says: "faster than its declared heartbeat", only: "quiet/idle",
	},
	"rewrites an index that names the large control": {
		scenario: scenario{with: "index-loop"}, check: "quiet/idle", says: "only timestamps.* to ConfigMap default/demo-index", only: "quiet/idle,size/large-input",
	},
	"creates a child on every pass": {scenario: scenario{with: "creates-forever"}, check: "quiet/idle", says: "keeps creating configmaps", only: "quiet/idle"},
	"writes 30 times for one edit": {
		scenario: scenario{with: "bursts"}, check: "quiet/per-change", says: `wrote 3\d times for one change`, spared: "quiet/idle", only: "quiet",
	},

	"drops annotations": {scenario: scenario{with: "drops-annotations"}, check: "preserve/metadata", says: `dropped what another writer had set: annotation other.handsoff.test/`},
	"drops labels":      {scenario: scenario{with: "drops-labels"}, check: "preserve/metadata", says: `had set: label other`, only: "preserve"},
	"drops finalizers":  {scenario: scenario{with: "drops-finalizers"}, check: "preserve/metadata", says: `had set: finalizer `, spared: "preserve/race", only: "preserve"},
	"rebuilds a child":  {scenario: scenario{with: "rebuilds-child"}, check: "preserve/metadata", says: `and 2 more, on ConfigMap \S+-summary`},
	"updates from an old typed client": {
		scenario: scenario{
			with: "old-client", flags: labelFlag + " --resource=configmaps.v1.,gadgets.v1.demo.example", more: "setup: [crds.yaml]",
			watches: "{sample: configmap.yaml, " + labelFilter + "}, {sample: gadget.yaml, " + labelFilter + "}",
		},
		check: "preserve/fields", says: `(?s)binaryData.handsoff-unknown, on ConfigMap.*handsoffUnknown and 1 more, on Gadget`, spared: "preserve/metadata",
	},
	"adds its finalizer with no lock": {
		scenario: scenario{with: "blind-finalizer"}, check: "preserve/race", says: "between its read and its write: finalizer other", spared: "preserve/metadata", only: "preserve",
	},

	"leaves its finalizer on a former match": {
		scenario: scenario{with: "strands-former-match"}, check: "residue/unmatched", says: "stopped matching and cannot go: faulty's finalizer demo.example/cleanup", spared: "residue/deleted",
	},
	"creates a deleted object again": {
		scenario: scenario{with: "revives"}, check: "residue/deleted", says: "was deleted, and faulty created it again", spared: "residue/marks", only: "residue",
	},
	"never removes its finalizer": {
		scenario: scenario{with: "never-finalizes", limits: "timeout: 10s"}, check: "residue/deleted", says: "cannot go", spared: "residue/unmatched", only: "residue",
	},

	"copies a Secret into status and an Event": {
		scenario: widgets("secret-in-status,secret-in-event", "widget-with-secret.yaml, ready: has(object.status)"), check: "secret/writes",
		says: `(?s)in base64, in a write to Widget.*plain or URL-encoded, in a write to Event`, spared: "secret/logs",
	},
	"copies a Secret into its annotations": {
		scenario: secrets("secret-in-annotation"), check: "secret/writes", says: "in the metadata of Secret", only: "secret",
	},
	"logs a Secret": {scenario: secrets("secret-in-log"), check: "secret/logs", says: `as a list of bytes, first on line \d+ of logs/faulty.log`, spared: "secret/writes", only: "secret"},

	"rewrites everything at a restart": {scenario: scenario{with: "rewrites-at-start"}, check: "restart/unchanged", says: "with no change, faulty changed ConfigMap", spared: "restart/catch-up"},
	"rewrites a fixed name at a restart": {
		scenario: scenario{with: "rewrites-at-start", flags: "--name=settings --namespace=default", watches: "{sample: configmap.yaml, filter: {names: [settings], namespaces: [default]}}"},
		check:    "restart/unchanged", says: "changed ConfigMap default/settings", spared: "restart/catch-up", only: "restart",
	},
	"misses what changed while it was down": {
		scenario: scenario{with: "skips-first-list"}, check: "restart/catch-up", says: "(?s)was created while it was down.*was edited while|was edited while it was down.*was created while", spared: "restart/unchanged", only: "restart",
	},

	"posts an Event on every pass":   {scenario: scenario{with: "event-every-pass"}, check: "events/idle", says: `keeps posting Events \(Seen\)`},
	"posts 30 Events for one change": {scenario: scenario{with: "event-flood"}, check: "events/per-change", says: "over limits.eventsPerChange of 20", spared: "events/idle", only: "events"},

	"lists across the cluster although confined to a namespace": {
		scenario: confined("lists-everywhere"), check: "rbac/refused", says: "RBAC refused faulty's list of configmaps across the cluster",
	},
}

func widgets(with, sample string) scenario {
	return scenario{with: with, flags: labelFlag + " --resource=widgets.v1.demo.example", watches: "{sample: " + sample + ", " + labelFilter + "}", more: "setup: [crds.yaml]"}
}

func secrets(with string) scenario {
	return scenario{with: with, flags: labelFlag + " --resource=secrets.v1.", watches: "{sample: secret.yaml, " + labelFilter + "}"}
}

func confined(with string) scenario {
	return scenario{with: with, flags: "--namespace=shop", watches: "{sample: configmap.yaml, filter: {namespaces: [shop]}}", operator: "rbac: [shop-role.yaml]"}
}

func faultCases() caseTable {
	table := caseTable{}
	for name, planted := range faults {
		table[name] = testCase{scenario: planted.scenario, args: only(planted.only), code: 1, expect: planted.expectItsFamilyToFail}
	}
	return table
}

func (f fault) expectItsFamilyToFail(r *run) {
	family := familyOf(f.check)
	r.Expect(r.report.Verdict).To(Equal("fail"))
	failed := slices.DeleteFunc(r.report.with("fail"), func(check string) bool { return check == f.also })
	r.Expect(failed).To(And(ContainElement(f.check), HaveEach(HavePrefix(family+"/")), Not(ContainElement(f.spared))))
	r.Expect(r.report.check(f.check).Findings).To(HaveEach(HaveField("Rule", family)))
	r.Expect(sortedLines(r.report.check(f.check).messages())).To(MatchRegexp(f.says))
	r.Expect(r.report.with("error")).To(BeEmpty())
	if family == "secret" {
		r.expectNoArtifactToHold(password...)
	}
}

func familyOf(check string) string {
	family, _, _ := strings.Cut(check, "/")
	return family
}

func sortedLines(text string) string { return strings.Join(slices.Sorted(strings.Lines(text)), "") }
