package launcher

import (
	"context"
	"io"
	"net/netip"
	"os"
	"path/filepath"
	"testing"
	"testing/fstest"

	. "github.com/onsi/gomega"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/handsoff-e2e/handsoff/internal/base/logs"
	"github.com/handsoff-e2e/handsoff/internal/base/redact"
	"github.com/handsoff-e2e/handsoff/internal/base/yamlfile"
	"github.com/handsoff-e2e/handsoff/internal/cluster"
	"github.com/handsoff-e2e/handsoff/internal/cluster/kube"
	"github.com/handsoff-e2e/handsoff/internal/cluster/providers/local/localtest"
	"github.com/handsoff-e2e/handsoff/internal/ledger"
	"github.com/handsoff-e2e/handsoff/internal/ledger/history"
	"github.com/handsoff-e2e/handsoff/internal/profile"
	"github.com/handsoff-e2e/handsoff/internal/profile/render"
	"github.com/handsoff-e2e/handsoff/internal/record/observer"
	"github.com/handsoff-e2e/handsoff/internal/record/recorder"
	"github.com/handsoff-e2e/handsoff/internal/record/token"
	"github.com/handsoff-e2e/handsoff/internal/run/clock"
	"github.com/handsoff-e2e/handsoff/internal/run/fixture"
)

// hookedChart has a Deployment of no replicas, as the test's cluster has no nodes.
const hookedChart = `
apiVersion: apps/v1
kind: Deployment
metadata: {name: op}
spec:
  replicas: 0
  selector: {matchLabels: {app: op}}
  template: {metadata: {labels: {app: op}}, spec: {containers: [{name: op, image: op}]}}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: rest}
data: {version: {{ .Capabilities.KubeVersion }} }
{{- range $event := list "pre-install" "post-install" }}
---
apiVersion: batch/v1
kind: Job
metadata:
  name: {{ $event }}
  annotations: {helm.sh/hook: {{ $event }}, helm.sh/hook-delete-policy: hook-succeeded}
spec:
  template: {spec: {restartPolicy: Never, serviceAccountName: hook, containers: [{name: hook, image: hook}]}}
{{- end }}
`

const widgetCRD = `{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: widgets.demo.example},
  spec: {group: demo.example, scope: Namespaced, names: {kind: Widget, plural: widgets},
    versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}]}}`

var (
	operatorEndpoint = recorder.Endpoint{Address: netip.MustParseAddrPort("127.0.0.1:1")}
	hookEndpoint     = recorder.Endpoint{Address: netip.MustParseAddrPort("127.0.0.1:2")}
)

// hookBench installs hookedChart on a real API server. The test stands in for the Job controller and the hooks' programs.
type hookBench struct {
	*WithT
	*shipped
	ctx       context.Context
	factory   *fixture.Factory
	namespace string
	recorders chan string
	users     []string
}

func newHookBench(t *testing.T, c *kube.Client, namespace string) *hookBench {
	b := &hookBench{WithT: NewWithT(t), ctx: t.Context(), namespace: namespace, recorders: make(chan string, 2)}
	dir := t.TempDir()
	b.Expect(os.CopyFS(dir, fstest.MapFS{
		"p.yaml":                  {Data: []byte("operator: {name: op, helm: chart, namespace: " + namespace + "}\nwatches: [{sample: widget.yaml}]")},
		"widget.yaml":             {Data: []byte("{apiVersion: demo.example/v1, kind: Widget, metadata: {name: sample}}")},
		"chart/Chart.yaml":        {Data: []byte("{apiVersion: v2, name: demo, version: 1.0.0}")},
		"chart/templates/op.yaml": {Data: []byte(hookedChart)},
	})).To(Succeed())
	p, err := profile.Load(filepath.Join(dir, "p.yaml"), profile.Options{})
	b.Expect(err).To(Succeed())

	secrets, progress := &redact.Secrets{}, func(string) {}
	journal := history.NewJournal(ledger.NewWriter(io.Discard, secrets), ledger.Header{Operator: "op"})
	b.factory = fixture.NewFactory(b.ctx, observer.Config{
		Client: c, Journal: journal, Profile: p, Tokens: token.NewSource(), Secrets: secrets,
	})
	b.factory.Run = "test"
	b.shipped = For(p.Operators(), cluster.Host{Logs: logs.NewSet(secrets), Secrets: secrets, Progress: progress}, journal, clock.New(journal))[0].(*shipped)
	return b
}

func (b *hookBench) get(name string, object client.Object) error {
	return b.factory.Client.Get(b.ctx, client.ObjectKey{Namespace: b.namespace, Name: name}, object)
}

func (b *hookBench) beginInstall() <-chan error {
	installed := make(chan error, 1)
	go func() {
		var err error
		b.users, err = b.Install(b.ctx, b.factory, func(name string) (recorder.Endpoint, func(), error) {
			return hookEndpoint, func() { b.recorders <- name }, nil
		})
		installed <- err
	}()
	return installed
}

func (b *hookBench) awaitJob(name string) *batchv1.Job {
	job := &batchv1.Job{}
	b.Eventually(b.get, "1m").WithArguments(name, job).Should(Succeed())
	b.Expect(job.Spec.Template.Spec.Containers[0].Env).To(ContainElement(corev1.EnvVar{Name: "KUBERNETES_SERVICE_PORT", Value: "2"}))
	return job
}

func (b *hookBench) end(job *batchv1.Job, interim, last batchv1.JobConditionType) {
	job.Status.StartTime = new(metav1.Now())
	if last == batchv1.JobComplete {
		job.Status.CompletionTime = job.Status.StartTime
	}
	for _, condition := range []batchv1.JobConditionType{interim, last} {
		job.Status.Conditions = append(job.Status.Conditions, batchv1.JobCondition{Type: condition, Status: corev1.ConditionTrue, Message: "so it ended"})
	}
	b.Expect(b.factory.Client.Status().Update(b.ctx, job)).To(Succeed())
}

func (b *hookBench) complete(job *batchv1.Job) {
	b.end(job, batchv1.JobSuccessCriteriaMet, batchv1.JobComplete)
}

func TestAChartIsInstalledAsHelmWould(t *testing.T) {
	access := localtest.Start(t, &redact.Secrets{})
	c, err := kube.NewClient(access.Admin, func() bool { return true })
	NewWithT(t).Expect(err).To(Succeed())

	t.Run("what is predicted is what the cluster serves", func(t *testing.T) {
		g := NewWithT(t)
		discovered, err := render.Discover(c.Typed.Discovery())
		g.Expect(err).To(Succeed())
		predicted := render.Predict(access.Version, nil).APIVersions
		g.Expect(discovered.APIVersions).To(ContainElements(predicted))
		for _, entry := range discovered.APIVersions {
			ofSubresource := HaveSuffix("Options")
			g.Expect(entry).To(Or(BeElementOf(predicted), ofSubresource, MatchRegexp("/(Scale|Eviction|TokenRequest)$")))
		}
	})

	t.Run("a hook that fails ends the install", func(t *testing.T) {
		b := newHookBench(t, c, "fails")
		installed := b.beginInstall()
		b.end(b.awaitJob("pre-install"), batchv1.JobFailureTarget, batchv1.JobFailed)
		b.Expect(<-installed).To(And(MatchError(HaveSuffix("the hook Job pre-install failed: so it ended")), Satisfy(yamlfile.IsError)))
	})

	t.Run("a hook that defines no CRD", func(t *testing.T) {
		b := newHookBench(t, c, "forgets")
		installed := b.beginInstall()
		b.complete(b.awaitJob("pre-install"))
		b.Expect(<-installed).To(MatchError(ContainSubstring("pre-install hooks did not define it")))
	})

	t.Run("hooks run before and after the rest", func(t *testing.T) {
		b, rest := newHookBench(t, c, "works"), &corev1.ConfigMap{}
		installed := b.beginInstall()
		job := b.awaitJob("pre-install")
		crd, err := yamlfile.Parse("crd.yaml", []byte(widgetCRD))
		b.Expect(err).To(Succeed())
		b.Expect(c.Create(b.ctx, crd[0].Unstructured)).To(Succeed())
		b.Expect(b.get("rest", rest)).To(Satisfy(apierrors.IsNotFound))
		b.complete(job)
		b.Expect(<-installed).To(Succeed())
		b.Expect(b.recorders).To(Receive(Equal("op-pre-install")))
		b.Expect(b.get("pre-install", job)).To(Satisfy(apierrors.IsNotFound))
		b.Expect(b.get("post-install", job)).To(Satisfy(apierrors.IsNotFound))
		b.Expect(b.get("rest", rest)).To(Succeed())
		b.Expect(rest.Data["version"]).To(Equal(access.Version))
		b.Expect(b.factory.CRD(schema.GroupKind{Group: "demo.example", Kind: "Widget"})).NotTo(BeNil())
		b.Expect(b.users).To(HaveExactElements("system:serviceaccount:works:default"))

		started := make(chan error, 1)
		go func() { started <- b.Start(b.ctx, operatorEndpoint) }()
		job = b.awaitJob("post-install")
		b.Expect(b.get("op", kube.New("apps/v1", "Deployment", "", ""))).To(Succeed())
		b.Expect(started).NotTo(Receive())
		b.complete(job)
		b.Expect(<-started).To(Succeed())
		b.Expect(b.recorders).To(Receive(Equal("op-post-install")))

		// A restart runs no hook, or it would wait for one.
		b.Expect(b.Stop(0)).To(Succeed())
		b.Expect(b.Start(b.ctx, operatorEndpoint)).To(Succeed())
		b.Expect(b.Stop(0)).To(Succeed())
	})
}
