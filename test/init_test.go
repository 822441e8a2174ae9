package test

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"

	. "github.com/onsi/gomega"
)

// inEmptyFolder is a call of handsoff in a folder beside the files of testdata.
func inEmptyFolder(t *testing.T, args ...string) *run {
	r := prepare(t, "")
	r.Args, r.Dir = append(r.Args[:1], args...), filepath.Join(r.Dir, "newcomer")
	r.Expect(os.Mkdir(r.Dir, 0o755)).To(Succeed())
	return r
}

// thenCall is a further call in the same folder and environment.
func (r *run) thenCall(args ...string) *run {
	next := inEmptyFolder(r.t, args...)
	next.Dir, next.Env, next.tmp = r.Dir, r.Env, r.tmp
	return next
}

func (r *run) writtenProfile() string {
	content, err := os.ReadFile(filepath.Join(r.Dir, "handsoff.yaml"))
	r.Expect(err).To(Succeed())
	return string(content)
}

// onlyRead are kinds whose made-up samples the API server has to accept.
var onlyRead = []string{
	"locks.v1.strict.example", "configmaps.v1.", "secrets.v1.", "pods.v1.", "namespaces.v1.", "nodes.v1.", "serviceaccounts.v1.",
	"persistentvolumeclaims.v1.", "persistentvolumes.v1.", "deployments.v1.apps", "replicasets.v1.apps", "statefulsets.v1.apps",
	"daemonsets.v1.apps", "jobs.v1.batch", "cronjobs.v1.batch", "ingresses.v1.networking.k8s.io", "ingressclasses.v1.networking.k8s.io",
	"networkpolicies.v1.networking.k8s.io", "endpointslices.v1.discovery.k8s.io", "horizontalpodautoscalers.v2.autoscaling",
	"poddisruptionbudgets.v1.policy", "storageclasses.v1.storage.k8s.io", "rolebindings.v1.rbac.authorization.k8s.io",
}

func TestInitProposesWhatACommandActsOnAndThatProfileRuns(t *testing.T) {
	t.Parallel()
	r := inEmptyFolder(t, "init", "--setup", "../crds.yaml", "--setup", "../strict-crd.yaml", "--", "./operator.sh", "--label", "tier=gold", "--kubeconfig=mine")
	// It selects Widgets on the server, tests the label of Services in its own code, and only reads the rest.
	r.write("operator.sh", `#!/bin/sh
[ "$3" = "--kubeconfig=$KUBECONFIG" ] || exit 1
[ -z "$ALSO_READ" ] || faulty --resource="$ALSO_READ" --name=nothing &
faulty --resource=services.v1. --labels="$2" &
exec faulty --resource=widgets.v1.demo.example --with=server-filter,child --labels=demo/managed=true --namespace=team-a
`)
	environment := r.Env
	r.Env = append(environment[:len(environment):len(environment)], "ALSO_READ="+strings.Join(onlyRead, ","))
	r.finish(0)

	written := r.writtenProfile()
	r.Expect(written).To(MatchRegexp(`sample: handsoff-samples/widget.yaml.*(\n +#.*)*\n    filter:\n      labels: demo/managed=true\n      namespaces: \[team-a\]\n`))
	r.Expect(written).To(MatchRegexp(`sample: handsoff-samples/service.yaml.*(\n +#.*)*\n    filter:\n      labels: tier=gold\n`))
	r.Expect(strings.Count(written, "\n  - sample: ")).To(Equal(2))
	ignored := regexp.MustCompile(`it wrote nothing for a made-up (.*), so`).FindStringSubmatch(r.output.String())
	r.Expect(strings.Split(ignored[1], ", ")).To(HaveLen(len(onlyRead)-1), "all but ConfigMap")
	r.Expect(r.output.String()).To(And(ContainSubstring("kind ConfigMap, which are judged as children"), Not(ContainSubstring("is refused"))))

	r.Env = environment
	r.Expect(r.thenCall("init", "--", "./operator.sh").finish(2).output.String()).To(And(HavePrefix("handsoff: handsoff.yaml: it exists"), Not(ContainSubstring("cluster"))))
	r.Expect(r.writtenProfile()).To(Equal(written))

	r.write("handsoff.yaml", written+"limits: {window: 1s}\n")
	r.Expect(r.thenCall("run", "--only", "scope/created").finish(0).report.with("pass")).To(ContainElement("scope/created"))
}

func TestInitTakesTheSampleThatIsServedAndWritesItsReadyLine(t *testing.T) {
	t.Parallel()
	widget := func(text string) string {
		return "{apiVersion: demo.example/v1, kind: Widget, metadata: {name: sample}, spec: {mode: auto, size: 1, text: " + text + "}}"
	}
	for with, wanted := range map[string]string{
		"rejects-edited-text": "sample: widget-with-greeting.yaml",
		"has-its-own-phase":   `\n    ready: object.status.phase == "ResourcesCreated"`,
	} {
		r := inEmptyFolder(t, "init", "--setup", "../crds.yaml", "--", "faulty", "--resource=widgets.v1.demo.example", "--with="+with)
		r.write("widget.yaml", widget("bad"))
		r.write("widget-with-greeting.yaml", widget("hello"))
		r.Expect(r.finish(0).writtenProfile()).To(MatchRegexp(wanted))
		r.thenCall("run", "--only", "size/request").finish(0)
	}
}

func TestInitPassesOverARefusedSampleWhoseCompanionIsServed(t *testing.T) {
	t.Parallel()
	const widget = "{apiVersion: demo.example/v1, kind: Widget, metadata: {name: sample}, spec: {mode: auto, size: 1, text: hello}}"
	r := inEmptyFolder(t, "init", "--setup", "../crds.yaml", "--", "faulty", "--resource=widgets.v1.demo.example,configmaps.v1.")
	r.write("widget.yaml", widget+`
---
{apiVersion: v1, kind: ConfigMap, metadata: {name: refused}, data: {"no key": b}}
---
{apiVersion: v1, kind: ConfigMap, metadata: {name: "$(NAME)"}, data: {a: b}}`)
	r.write("widget-with-greeting.yaml", widget)
	r.Expect(r.finish(0).writtenProfile()).To(ContainSubstring("sample: widget-with-greeting.yaml"))
}

// widgetMain has the flag that init looks for, and leaves the work to the faulty operator.
const widgetMain = `package main

import ("flag"; "os"; "os/exec"; "syscall")

func main() {
	port := flag.String("webhook-port", "9443", "")
	flag.Parse()
	os.Setenv("WEBHOOK_PORT", *port)
	faulty, _ := exec.LookPath("faulty")
	args := []string{faulty, "--with=defaulting-webhook,server-filter", "--resource=widgets.v1.demo.example", "--labels=" + os.Getenv("SELECTOR")}
	panic(syscall.Exec(faulty, args, os.Environ()))
}`

func TestInitTriesAProjectWithItsChartAndWebhookAndThatProfileRuns(t *testing.T) {
	t.Parallel()
	r := inEmptyFolder(t, "init")
	r.Expect(os.CopyFS(filepath.Join(r.Dir, "chart"), os.DirFS("testdata/shipped"))).To(Succeed())
	r.write("go.mod", "module example.com/widgets")
	r.write("main.go", widgetMain)
	// Only the webhook makes this valid.
	r.write("widget.yaml", "{apiVersion: demo.example/v1, kind: Widget, metadata: {name: sample}, spec: {size: 1}}")
	r.finish(0)

	r.Expect(r.writtenProfile()).To(And(
		ContainSubstring("--webhook-port=$(WEBHOOK_PORT)"), ContainSubstring("\n  helm: chart\n"),
		ContainSubstring("\n  - sample: widget.yaml"), ContainSubstring("\n      labels: demo/managed=true\n"),
	))
	r.thenCall("validate", "-f", "handsoff.yaml").finish(0)
	r.Expect(r.thenCall("run", "--only", "scope/created").finish(0).report.with("pass")).To(ContainElement("scope/created"))
}

func TestAStoppedInitLeavesNothing(t *testing.T) {
	t.Parallel()
	for signal, code := range map[syscall.Signal]int{syscall.SIGINT: 4, syscall.SIGKILL: -1} {
		r := inEmptyFolder(t, "init", "--", "sleep", "1000")
		r.Expect(r.Start()).To(Succeed())
		r.Eventually(r.processes, "3m", "20ms").Should(ContainElement(ContainSubstring("--etcd-servers")))
		r.Expect(r.Process.Signal(signal)).To(Succeed())
		r.finish(code)
		r.Expect(os.ReadDir(r.Dir)).To(BeEmpty())
	}
}
