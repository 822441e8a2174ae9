package test

import (
	"fmt"
	"path/filepath"
	"strconv"
	"syscall"
	"testing"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/klog/v2"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/yaml"
)

// usersCluster is a local cluster that a run gets by --kubeconfig, with objects of the user's own in the namespace "shop".
type usersCluster struct {
	*WithT
	client.Client
	t          *testing.T
	kubeconfig string
	// before is the listing from before any run on it.
	before []string
}

func newUsersCluster(t *testing.T) *usersCluster {
	maker := prepare(t, scenario{more: "setup: [crds.yaml]"}.profile(), "--only", "scope/created")
	maker.useSharedCluster()
	maker.finish(0)

	c := &usersCluster{WithT: NewWithT(t), t: t, kubeconfig: filepath.Join(maker.keptIn, "kubeconfig")}
	config, err := clientcmd.BuildConfigFromFlags("", c.kubeconfig)
	c.Expect(err).To(Succeed())
	config.QPS = -1
	log.SetLogger(klog.Background())
	c.Client, err = client.New(config, client.Options{})
	c.Expect(err).To(Succeed())

	const matching = `namespace: shop, labels: {demo/managed: "true"}`
	c.create(`{apiVersion: v1, kind: Namespace, metadata: {name: shop}}`)
	c.create(`{apiVersion: v1, kind: ConfigMap, metadata: {name: matching, ` + matching + `}, data: {a: b}}`)
	c.create(`{apiVersion: v1, kind: ConfigMap, metadata: {name: excluded, namespace: shop}, data: {a: b}}`)
	c.create(`{apiVersion: demo.example/v1, kind: Widget, metadata: {name: till, ` + matching + `}, spec: {text: hello}}`)
	c.Eventually(c.listing, "1m").Should(ContainElement(HavePrefix("ConfigMap shop/kube-root-ca.crt ")))
	c.before = c.listing()
	return c
}

func (c *usersCluster) create(manifest string) *unstructured.Unstructured {
	object := &unstructured.Unstructured{}
	c.Expect(yaml.Unmarshal([]byte(manifest), object)).To(Succeed())
	c.Expect(c.Create(c.t.Context(), object)).To(Succeed())
	return object
}

// listing has each resourceVersion, so a write that was undone shows too.
func (c *usersCluster) listing() (lines []string) {
	for kind, apiVersion := range map[string]string{"ConfigMap": "v1", "Event": "v1", "Widget": "demo.example/v1"} {
		list := &unstructured.UnstructuredList{Object: map[string]any{"apiVersion": apiVersion, "kind": kind + "List"}}
		c.Expect(c.List(c.t.Context(), list, client.InNamespace("shop"))).To(Succeed())
		for _, object := range list.Items {
			lines = append(lines, fmt.Sprintf("%s shop/%s %s", kind, object.GetName(), object.GetResourceVersion()))
		}
	}
	for _, name := range []string{"shop", "kube-system"} {
		namespace := &corev1.Namespace{}
		c.Expect(c.Get(c.t.Context(), client.ObjectKey{Name: name}, namespace)).To(Succeed())
		lines = append(lines, fmt.Sprintf("Namespace %s %s", name, namespace.ResourceVersion))
	}
	return lines
}

func (c *usersCluster) prepare(s scenario, args ...string) *run {
	return prepare(c.t, s.profile(), append(args, "--kubeconfig", c.kubeconfig)...)
}

func (c *usersCluster) expectUnchanged() {
	c.t.Helper()
	c.Expect(c.listing()).To(ConsistOf(c.before))
}

func TestACorrectOperatorPassesOnAnExistingClusterAndChangesNothingOfTheUsers(t *testing.T) {
	t.Parallel()
	c := newUsersCluster(t)

	r := c.prepare(widgets("finalizer,child,finishes-late", "widget.yaml"), "--only", "scope/created,scope/bystanders,quiet/idle").finish(0)
	c.expectUnchanged()
	c.Expect(r.report.Notes).To(ContainElement(ContainSubstring("such as Widget shop/till")))

	unfiltered := scenario{with: "finalizer,child", flags: "--name=*", watches: "{sample: configmap.yaml}"}
	c.prepare(unfiltered, "--only", "scope/bystanders,quiet,restart").finish(0)
	c.expectUnchanged()

	allowed := scenario{with: "signs-foreign,posts-events", more: "allow: [{resource: namespaces}]"}
	r = c.prepare(allowed, "--only", "scope/created,scope/bystanders").finish(0)
	c.expectUnchanged()
	c.Expect(r.report.Notes).To(ContainElement(And(ContainSubstring("dry run"), ContainSubstring("Namespace kube-system"))))
}

func TestAFaultyOperatorFailsOnAnExistingClusterAndChangesNothingOfTheUsers(t *testing.T) {
	t.Parallel()
	c := newUsersCluster(t)

	r := c.prepare(scenario{with: "finalizer-everywhere,webhook"}, "--only", "scope/created,scope/bystanders").finish(1)
	c.expectUnchanged()
	c.Expect(r.report.check("scope/created").messages()).To(ContainSubstring("mutating webhook changed it"))
	c.Expect(r.report.check("scope/bystanders").messages()).To(
		ContainSubstring("ConfigMap shop/excluded is outside the filter, and faulty tried to write to it"))
}

func TestAnExistingClusterIsUsableDuringARunAndAfterItIsKilled(t *testing.T) {
	t.Parallel()
	c := newUsersCluster(t)
	r := c.prepare(scenario{with: "finalizer,child,webhook", limits: "window: 10m"}, "--only", "scope/created")
	r.startUntil(whenIdle)

	// This is made with the same credentials as the run's own objects.
	late := c.create(`{apiVersion: v1, kind: ConfigMap, metadata: {name: late, namespace: shop, labels: {demo/managed: "true"}}}`)
	c.Expect(late.GetAnnotations()).To(BeEmpty(), "what the operator's webhook adds")
	c.before = append(c.before, "ConfigMap shop/late "+late.GetResourceVersion())
	c.Eventually(r.artifactIfAny, "1m").WithArguments("ledger.jsonl").Should(ContainSubstring(`"name":"late"`))

	for pid := range r.processes() {
		if number, _ := strconv.Atoi(pid); number != r.Process.Pid {
			_ = syscall.Kill(number, syscall.SIGKILL) // One may have ended by itself.
		}
	}
	r.finish(4)
	c.expectUnchanged()

	newCall(t, "clean", "--kubeconfig", c.kubeconfig).expectExitCode(0)
	c.expectUnchanged()
	c.Expect(c.Delete(t.Context(), late)).To(Succeed())
	c.Expect(c.Get(t.Context(), client.ObjectKeyFromObject(late), &metav1.PartialObjectMetadata{
		TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "ConfigMap"},
	})).To(MatchError(ContainSubstring("not found")))
}
