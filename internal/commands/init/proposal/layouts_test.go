package proposal

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/handsoff-e2e/handsoff/internal/commands/init/probe"
	"github.com/handsoff-e2e/handsoff/internal/profile"
)

func (f *folder) moveInto(dir string) {
	entries, err := os.ReadDir(".")
	f.Expect(err).To(Succeed())
	f.Expect(os.Mkdir(dir, 0o755)).To(Succeed())
	for _, entry := range entries {
		f.Expect(os.Rename(entry.Name(), filepath.Join(dir, entry.Name()))).To(Succeed())
	}
}

func kindsOf(p *profile.Profile) (kinds []string) {
	for _, watch := range p.Watches {
		kinds = append(kinds, watch.Kind.Kind)
	}
	return kinds
}

func TestAGroupThatRepeatsItsDomainFindsItsCRD(t *testing.T) {
	f := scaffold(t)
	f.write("PROJECT", `resources:
  - {api: {}, controllers: [{name: kettle}], group: tea.example.com, domain: tea.example.com, version: v1, kind: Kettle}
  - {api: {}, group: tea.example.com, domain: tea.example.com, version: v1, kind: Cup}`)
	f.propose(plain)
	f.Expect(f.load("p.yaml").Watches).To(HaveExactElements(HaveField("Kind.Group", "tea.example.com")))
}

func TestAnAPIWithNoControllerNeedsNoCRD(t *testing.T) {
	f := scaffold(t)
	f.write("PROJECT", `resources:
  - {api: {}, controller: true, group: tea, domain: example.com, version: v1, kind: Kettle}
  - {api: {}, group: config, domain: example.com, version: v1, kind: Configuration}`)
	f.propose(plain)
	f.Expect(kindsOf(f.load("p.yaml"))).To(HaveExactElements("Kettle"))
}

func TestAProbeKeepsItsPathAndLosesItsFixedPort(t *testing.T) {
	f := chartOnly(t)
	f.edit("charts/tea/templates/controller.yaml", `--strong, "--listen=:8080"`, "--probe-path=/readyz, --probe-port=6060, --leaves=/tin, --redis-port=6379")
	f.write("tea-controller", "")
	f.propose(Request{Profile: "p.yaml", Command: []string{"./tea-controller"}})
	f.Expect(f.load("p.yaml").Operator.Command[1:]).To(HaveExactElements("--probe-path=/readyz", "--redis-port=6379", "--probe-port=0"))
}

func TestAProjectInASubfolderIsBuiltInItsModule(t *testing.T) {
	f := scaffold(t)
	f.write("go.mod", "module example.com/kettles")
	f.moveInto("operator")
	f.write("test/fixture/PROJECT", "")
	f.propose(plain)
	p := f.load("p.yaml")

	f.Expect(p.Operator.Build).To(HaveExactElements("go", "build", "-C", "operator", "-o", "./bin/manager", "./cmd"))
	f.Expect(p.Operator.Command[0]).To(Equal("./operator/bin/manager"))
	f.Expect(kindsOf(p)).To(HaveExactElements("Kettle", "Ingress"))

	f.write("other/PROJECT", "")
	f.Expect(f.refusal(Request{Profile: "q.yaml"})).To(ContainSubstring("run init in one of operator, other"))
}

func TestKustomizeGivesSubjectsAndTheFilterTheirNamespace(t *testing.T) {
	f := scaffold(t)
	f.edit("config/rbac/binding.yaml", "kind: RoleBinding", "kind: ClusterRoleBinding")
	f.edit("config/rbac/binding.yaml", "{kind: Role, name: manager}", "{kind: ClusterRole, name: editor}")
	f.edit("config/rbac/binding.yaml", ", namespace: system", "")
	f.edit("config/manager/manager.yaml", "{name: HOME_NAMESPACE", "{name: WATCH_NAMESPACE")
	f.propose(plain)
	f.Expect(f.load("p.yaml").Watches[0].Control.Object.GetNamespace()).To(Equal("kettles-system"))

	// The sources alone will not do, and init says so before a run would.
	f.write("config/default/kustomization.yaml", "resources: [absent.yaml]")
	f.propose(Request{Profile: "q.yaml"})
	f.Expect(f.told).To(And(ContainSubstring("config/default is passed over"), MatchRegexp(`mend config/rbac/binding.yaml:1: .*subjects\[0].namespace`)))
}

func TestWebhooksAreOffOnlyIfNothingShipsThem(t *testing.T) {
	f := scaffold(t)
	withWebhooks := f.files()["config/default/kustomization.yaml"]
	f.edit("config/default/kustomization.yaml", ", ../webhook", "")
	f.propose(plain)
	f.Expect(f.load("p.yaml").Operator.Env).To(HaveKeyWithValue("ENABLE_WEBHOOKS", "false"))

	f.write("config/default-with-webhooks/kustomization.yaml", withWebhooks)
	f.propose(Request{Profile: "q.yaml"})
	f.Expect(f.load("q.yaml").Operator.Env).To(BeEmpty())
	f.Expect(f.files()["q.yaml"]).To(ContainSubstring("kustomize: config/default-with-webhooks"))
}

func TestADeclaredControllerThatDoesNotRunGetsNoWatch(t *testing.T) {
	f := scaffold(t)
	f.edit("PROJECT", "{api: {}, group", "{api: {}, controller: true, group")
	f.propose(plain)
	f.Expect(kindsOf(f.load("p.yaml"))).To(HaveExactElements("Kettle", "Cup", "Ingress"))

	f.propose(Request{Profile: "q.yaml"}, probe.Watched{Kind: schema.GroupVersionKind{Group: "tea.example.com", Version: "v1", Kind: "Cup"}, Outcome: probe.Outcome{Progress: probe.Served}})
	f.Expect(kindsOf(f.load("q.yaml"))).To(HaveExactElements("Cup"))
	f.Expect(f.told).To(ContainSubstring("Kettle and Ingress are commented out, as the operator did not watch it"))
}

// deployed is a workload of that name with its account, role and Service.
func deployed(name, args string) string {
	return strings.NewReplacer("NAME", name, "ARGS", args).Replace(`
apiVersion: apps/v1
kind: Deployment
metadata: {name: NAME}
spec:
  template:
    metadata: {labels: {app: NAME}}
    spec:
      serviceAccountName: NAME
      containers: [{name: main, image: example.invalid/NAME, args: [ARGS]}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: NAME}
roleRef: {kind: ClusterRole, name: view}
subjects: [{kind: ServiceAccount, name: NAME, namespace: default}]
---
{apiVersion: v1, kind: Service, metadata: {name: NAME}, spec: {selector: {app: NAME}}}
`)
}

// chartOnly has a controller, a server for its webhooks, and CRDs behind a switch.
func chartOnly(t *testing.T) *folder {
	crds := scaffold(t).files()["config/crd/bases/tea.yaml"]
	f := emptyFolder(t)
	f.write("charts/client/Chart.yaml", "{apiVersion: v2, name: client, version: 1.0.0}")
	f.write("charts/tea/Chart.yaml", "{apiVersion: v2, name: tea, version: 1.0.0}")
	f.write("charts/tea/templates/crds.yaml", "{{ if .Values.installCRDs }}\n"+crds+"{{ end }}")
	f.write("charts/tea/templates/controller.yaml", deployed("tea-controller", `--strong, "--listen=:8080"`))
	f.write("charts/tea/templates/admit.yaml", deployed("tea-admit", "")+`---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata: {name: tea}
webhooks: [{name: tea.example.com, clientConfig: {service: {name: tea-admit, namespace: default}}}]`)
	return f
}

func TestAChartAloneRunsInPodsOrBesideItsCommand(t *testing.T) {
	f := chartOnly(t)
	f.propose(plain)
	p := f.load("p.yaml")
	f.Expect(p.Operator.InCluster()).To(BeTrue())
	f.Expect(kindsOf(p)).To(HaveExactElements("Kettle", "Cup"))

	f.write("tea-controller", "")
	f.propose(Request{Profile: "q.yaml", Command: []string{"./tea-controller"}})
	f.Expect(f.told).To(MatchRegexp(`q.yaml:\d+: to have the webhooks of tea-admit`))
	f.write("bin/webhook", "")
	f.edit("q.yaml", "# neighbours:\n#", "neighbours:\n")
	p = f.load("q.yaml")
	f.Expect(p.Operator.Command).To(HaveExactElements("./tea-controller", "--strong", "--listen=127.0.0.1:0"))
	f.Expect(p.Operator.Replaces.Workload).To(Equal("tea-controller"))
	f.Expect(p.Neighbours).To(HaveExactElements(HaveField("Replaces.Workload", "tea-admit")))

	f.propose(Request{Profile: "r.yaml", Command: []string{"sh", "run.sh"}})
	f.Expect(f.load("r.yaml").Operator.Command).To(HaveExactElements("sh", "run.sh"))
	f.Expect(f.told).To(ContainSubstring("none of the arguments of tea-controller"))
}

func TestPlainManifestsAndTheFlagsInTheSourceAreFound(t *testing.T) {
	f := emptyFolder(t)
	workload, rest, _ := strings.Cut(deployed("copier", ""), "---")
	f.write("deploy/deployment.yaml", workload)
	f.write("deploy/rbac.yaml", rest)
	f.write("deploy/example.yaml", "{apiVersion: v1, kind: ConfigMap, metadata: {name: example}}")
	f.write("examples/operator/app.yaml", deployed("app", ""))
	f.write("go.mod", "module example.com/copier")
	f.write("cmd/cli/main.go", "package main")
	f.write("cmd/controller/main.go", `package main
import "example.com/copier/server"
var _ = flag.String("kubeconfig", "", "")`)
	f.write("server/server.go", `package server
func init() {
	flag.StringVar(&status, "status-addr", ":9102", "")
	pflag.StringP("metrics-listen-address", "m", defaults.Metrics, "")
	flag.String("pprof-addr", "", "")
	flag.String("redis-addr", defaults.Redis, "")
	flag.String("cache-addr", ":6379", "")
	flag.Bool("leader-elect", true, "")
	flag.String("leader-election-namespace", "", "")
}`)
	f.propose(plain)
	p := f.load("p.yaml")

	f.Expect(f.files()["p.yaml"]).To(ContainSubstring("manifests: [deploy/deployment.yaml, deploy/rbac.yaml]"))
	f.Expect(p.Operator.Build).To(ContainElement("./cmd/controller"))
	f.Expect(p.Operator.Command[1:]).To(HaveExactElements(
		"--kubeconfig=$(KUBECONFIG)", "--status-addr=127.0.0.1:0", "--metrics-listen-address=127.0.0.1:0", "--leader-election-namespace=default"))
}

func TestThePlainestOfSeveralInstallsIsTaken(t *testing.T) {
	f := emptyFolder(t)
	f.write("manifests/copier-ha-prometheus.yaml", deployed("copier", ""))
	f.write("manifests/copier-native.yaml", deployed("copier", ""))
	f.propose(plain)
	f.Expect(f.files()["p.yaml"]).To(ContainSubstring("manifests: [manifests/copier-native.yaml]"))
}

func TestABinaryLeadsToItsPackageWhereverThatIs(t *testing.T) {
	f := emptyFolder(t)
	f.write("deploy/all.yaml", deployed("copier", "--strong"))
	f.write("go.mod", "module example.com/copier")
	f.write("brain/main.go", "package main\nfunc main() {}")
	f.Expect(exec.Command("go", "build", "-o", "renamed", "./brain").CombinedOutput()).Error().To(Succeed())
	f.propose(Request{Profile: "p.yaml", Command: []string{"./renamed"}})
	f.Expect(f.load("p.yaml").Operator.Command).To(HaveExactElements("./renamed", "--strong"))
}

func TestWhereNothingDrawsAWriteTheKindWithAStatusIsEnabled(t *testing.T) {
	f := chartOnly(t)
	f.edit("charts/tea/templates/crds.yaml", "            spec: {type", "            status: {type: object, properties: {phase: {type: string}}}\n            spec: {type")
	ignored := func(kind string) probe.Watched {
		return probe.Watched{Kind: schema.GroupVersionKind{Group: "tea.example.com", Version: "v1", Kind: kind}}
	}
	f.propose(plain, ignored("Cup"), ignored("Kettle"))
	f.Expect(kindsOf(f.load("p.yaml"))).To(HaveExactElements("Kettle"))
}

func TestThePlainestSampleIsTakenWithWhatItRefersTo(t *testing.T) {
	object := func(kind, name, spec string) string {
		return "{apiVersion: tea.example.com/v1, kind: " + kind + ", metadata: {name: " + name + ", namespace: shop}, spec: {" + spec + "}}\n---\n"
	}
	f := chartOnly(t)
	f.write("test/cup.yaml", object("Cup", "tested", "size: 1"))
	f.write("examples/cup-with-saucer.yaml", object("Cup", "special", "size: 1"))
	f.write("examples/cups.sample.yaml", object("Cup", "never", "size: 1"))
	f.write("examples/basic.yaml", object("Kettle", "big", "secretName: water")+object("Cup", "plain", "kettleRef: {name: big}")+object("Kettle", "idle", "colour: red"))
	f.write("examples/water.yaml", "{apiVersion: v1, kind: ConfigMap, metadata: {name: water}}\n---\n{apiVersion: v1, kind: Secret, metadata: {name: water}}")
	f.propose(plain)
	p := f.load("p.yaml")

	f.Expect(kindsOf(p)).To(HaveExactElements("Cup"))
	f.Expect(p.Watches[0].Control.Object.GetName()).To(HavePrefix("plain-"))
	f.Expect(p.Watches[0].Control.Companions).To(HaveExactElements(
		And(HaveField("GetName()", "big"), HaveField("GetNamespace()", profile.NamespaceVariable)), HaveField("GetKind()", "Secret")))
	f.Expect(f.told).To(ContainSubstring("Kettle is commented out, as the sample of Cup has such a companion"))
}

func TestOneControllerOfKubernetesRunsBesideTheOthers(t *testing.T) {
	f := emptyFolder(t)
	f.write("kube-controller-manager", "")
	f.propose(Request{Profile: "p.yaml", Command: []string{"./kube-controller-manager", "--controllers=statefulset", "--secure-port=0"}})
	p := f.load("p.yaml")

	f.Expect(p.Operator.Command[1:]).To(HaveExactElements("--controllers=statefulset", "--secure-port=0", "--kubeconfig=$(KUBECONFIG)", "--leader-elect=false"))
	f.Expect(p.LocalOptions().Without).To(HaveExactElements("statefulset"))
}

func TestAnInstallWithCRDsGetsOnlyTheOthersThatItMayUse(t *testing.T) {
	crd := func(kind string) string {
		return `{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: ` + strings.ToLower(kind) + `s.more.example.com},
  spec: {group: more.example.com, scope: Namespaced, names: {kind: ` + kind + `, plural: ` + strings.ToLower(kind) + `s},
    versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}]}}`
	}
	f := chartOnly(t)
	f.write("charts/tea/crds/pot.yaml", crd("Pot"))
	f.write("charts/tea/templates/saucers.yaml", `{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: saucers},
  rules: [{apiGroups: [more.example.com], resources: [saucers], verbs: [get]}]}`)
	f.write("third-party/saucer.yaml", crd("Saucer"))
	f.write("third-party/dashboard.yaml", crd("Dashboard"))
	f.write("tea-controller", "")
	f.propose(Request{Profile: "p.yaml", Command: []string{"./tea-controller"}})
	f.Expect(f.files()["p.yaml"]).To(And(ContainSubstring("third-party/saucer.yaml"), Not(ContainSubstring("dashboard"))))
}

func TestAnOperatorAtTheRootOutranksAProjectBelowIt(t *testing.T) {
	f := scaffold(t)
	f.moveInto("olm")
	f.write("go.mod", "module example.com/copier")
	f.write("cmd/copy-controller/main.go", "package main")
	f.write("router/deploy/all.yaml", deployed("router", ""))
	account := "---\n{apiVersion: v1, kind: ServiceAccount, metadata: {name: copy-controller}}\n"
	f.write("ship/it/all.yaml", strings.ReplaceAll(deployed("copy-controller", "--leader-elect"), "namespace: default", "namespace: copies")+account)
	f.propose(plain)
	p := f.load("p.yaml")

	f.Expect(p.Operator.Build).To(ContainElement("./cmd/copy-controller"))
	f.Expect(p.Operator.Command).To(ContainElement("--leader-elect"))
	f.Expect(p.Operator.Objects).To(ContainElement(And(HaveField("GetName()", "copy-controller"), HaveField("GetNamespace()", "copies"))))
	f.Expect(p.StrayBinding()).To(BeEmpty())
}

func TestOfManyKindsAFewAreOnAndEachOtherHasItsReason(t *testing.T) {
	seen := func(kind string, outcome probe.Outcome) probe.Watched {
		return probe.Watched{Kind: schema.GroupVersionKind{Version: "v1", Kind: kind}, Outcome: outcome}
	}
	f := emptyFolder(t)
	f.propose(Request{Profile: "p.yaml", Command: []string{"sh"}},
		seen("ConfigMap", probe.Outcome{Progress: probe.Served}),
		seen("Endpoints", probe.Outcome{Progress: probe.Served, HasChildren: true, Writes: 61}),
		seen("Namespace", probe.Outcome{Progress: probe.Served, HasChildren: true, Writes: 60}),
		seen("ReplicationController", probe.Outcome{Progress: probe.Served, HasChildren: true, Writes: 60}),
		seen("Node", probe.Outcome{Progress: probe.Stuck, Why: "its status.phase is Pending"}),
		seen("Pod", probe.Outcome{Progress: probe.Unreachable, HasChildren: true, Why: "it calls them"}),
		seen("Secret", probe.Outcome{Progress: probe.Served}),
		seen("Service", probe.Outcome{Progress: probe.Served, HasChildren: true, Ready: `ready: object.status.phase == "Up"`}))
	p := f.load("p.yaml")

	f.Expect(kindsOf(p)).To(HaveExactElements("Namespace", "Service", "Pod"))
	f.Expect(p.Watches[1].Ready).NotTo(BeNil())
	f.Expect(p.Policy.Watches[2].Unreachable).To(Equal("it calls them"))
	f.Expect(f.told).To(And(
		ContainSubstring("ConfigMap and Secret are commented out, as a first run takes only 3 kinds"),
		ContainSubstring("ReplicationController and Endpoints are commented out, as a first run would be slow"),
		ContainSubstring("Node is commented out, as no sample reached a working state: its status.phase is Pending")))
}
