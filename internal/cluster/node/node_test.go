package node_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	discoveryv1 "k8s.io/api/discovery/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/util/jsonpath"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"github.com/handsoff-e2e/handsoff/internal/base/redact"
	"github.com/handsoff-e2e/handsoff/internal/cluster/kube"
	"github.com/handsoff-e2e/handsoff/internal/cluster/node"
	"github.com/handsoff-e2e/handsoff/internal/cluster/providers/local"
	"github.com/handsoff-e2e/handsoff/internal/cluster/providers/local/localtest"
)

const (
	containers = `containers: [{name: main, image: example.invalid/main}]`
	ready      = `{.status.conditions[?(@.type=="Ready")].status}`
	gone       = "gone"
)

// bench is one test's view of the cluster, in the namespace default.
type bench struct {
	*WithT
	t      *testing.T
	client *kube.Client
}

func connect(t *testing.T, options local.Options) bench {
	g, access := NewWithT(t), localtest.StartWith(t, &redact.Secrets{}, options)
	if access.NoControllerManager {
		t.Skip("these binaries have no kube-controller-manager")
	}
	c, err := kube.NewClient(access.Admin, func() bool { return true })
	g.Expect(err).To(Succeed())
	b := bench{g, t, c}
	b.await(kube.New("v1", "ServiceAccount", "default", "default"), "{.metadata.name}", "default")
	return b
}

func (b bench) run(name string, test func(bench)) {
	b.t.Run(name, func(t *testing.T) { test(bench{NewWithT(t), t, b.client}) })
}

func (b bench) create(apiVersion, kind, name, spec string) *unstructured.Unstructured {
	object := kube.New(apiVersion, kind, "default", name)
	var content map[string]any
	b.Expect(yaml.Unmarshal([]byte("{"+spec+"}"), &content)).To(Succeed())
	object.Object["spec"] = content
	b.Expect(b.client.Create(b.t.Context(), object)).To(Succeed())
	return object
}

func (b bench) pod(name, spec string) *unstructured.Unstructured {
	return b.create("v1", "Pod", name, containers+", "+spec)
}

func (b bench) workload(kind, name, spec, podSpec string) *unstructured.Unstructured {
	return b.create("apps/v1", kind, name, fmt.Sprintf(
		`selector: {matchLabels: {app: %s}}, template: {metadata: {labels: {app: %[1]s}}, spec: {%s, %s}}, %s`, name, containers, podSpec, spec))
}

func (b bench) patch(object *unstructured.Unstructured, text string) {
	b.Expect(b.client.Patch(b.t.Context(), object, client.RawPatch(types.StrategicMergePatchType, []byte(text)))).To(Succeed())
}

// read fills a JSONPath template from the stored object.
func (b bench) read(object *unstructured.Unstructured, template string) string {
	err := b.client.Get(b.t.Context(), client.ObjectKeyFromObject(object), object)
	if apierrors.IsNotFound(err) {
		return gone
	}
	path, text := jsonpath.New("").AllowMissingKeys(true), &strings.Builder{}
	b.Expect(errors.Join(err, path.Parse(template), path.Execute(text, object.Object))).To(Succeed())
	return text.String()
}

func (b bench) await(object *unstructured.Unstructured, template, want string) {
	b.t.Helper()
	b.Eventually(func() string { return b.read(object, template) }, 2*time.Minute, 25*time.Millisecond).Should(MatchRegexp("^" + want + "$"))
}

// awaitNode returns once the node has run a new pod, and so has seen all that came before.
func (b bench) awaitNode(name string) { b.await(b.pod(name, ""), ready, "True") }

func TestSimulatedNode(t *testing.T) {
	t.Parallel()
	b := connect(t, local.Options{SimulatedNode: true})

	b.run("a pod runs whatever it asks of its node, and goes when it is deleted", func(b bench) {
		pod := b.pod("choosy", `nodeSelector: {disk: ssd}, schedulerName: other, terminationGracePeriodSeconds: 3600,
			initContainers: [{name: init, image: i}, {name: sidecar, image: s, restartPolicy: Always}]`)
		b.await(pod, "{.spec.nodeName} {.status.phase} "+ready, "handsoff Running True")
		b.Expect(b.read(pod, "{.status.podIP}")).To(HavePrefix("198.51.100."))
		b.Expect(b.read(pod, "{.status.initContainerStatuses[*].state.terminated.reason}")).To(Equal("Completed"))

		b.patch(pod, `{"spec": {"containers": [{"name": "main", "image": "next"}]}}`)
		b.await(pod, "{.status.containerStatuses[0].image} {.status.containerStatuses[0].restartCount}", "next 1")
		b.Expect(b.client.Delete(b.t.Context(), pod)).To(Succeed())
		b.await(pod, ready, gone)
	})
	b.run("containers are listed by name, and init containers in their order", func(b bench) {
		pod := b.create("v1", "Pod", "several", `containers: [{name: web, image: w}, {name: agent, image: a}],
			initContainers: [{name: unpack, image: u}, {name: migrate, image: m}]`)
		b.await(pod, ready, "True")
		b.Expect(b.read(pod, "{.status.containerStatuses[*].name}")).To(Equal("agent web"))
		b.Expect(b.read(pod, "{.status.initContainerStatuses[*].name}")).To(Equal("unpack migrate"))
	})
	b.run("a pod is resized, and restarts only where its policy says so", func(b bench) {
		const state = "{range .status.containerStatuses[0]}{.resources.requests.cpu} {.allocatedResources.memory} {.restartCount}{end}"
		pod := b.create("v1", "Pod", "resized", `containers: [{name: main, image: m, resources: {requests: {cpu: 100m, memory: 1Gi}},
			resizePolicy: [{resourceName: memory, restartPolicy: RestartContainer}]}]`)
		resize := func(requests string) {
			patch := fmt.Appendf(nil, `{"spec": {"containers": [{"name": "main", "resources": {"requests": %s}}]}}`, requests)
			b.Expect(b.client.SubResource("resize").Patch(b.t.Context(), pod, client.RawPatch(types.StrategicMergePatchType, patch))).To(Succeed())
		}
		b.await(pod, ready, "True")
		resize(`{"cpu": "200m"}`)
		b.await(pod, state, "200m 1Gi 0")
		resize(`{"memory": "2Gi"}`)
		b.await(pod, state, "200m 2Gi 1")
	})
	b.run("a pod that is kept off is left as it is", func(b bench) {
		never := "nodeSelector: {" + node.NeverLabel + ": 'true'}"
		left := []*unstructured.Unstructured{
			b.pod("unbound", never), b.pod("bound", never+", nodeName: other"), b.pod("gated", "schedulingGates: [{name: wait}]"),
		}
		b.awaitNode("after-kept-off")
		for _, pod := range left {
			b.Expect(pod.GetResourceVersion()).To(Equal(b.read(pod.DeepCopy(), "{.metadata.resourceVersion}")))
		}
	})
	b.run("a readiness gate is another's to open", func(b bench) {
		pod := b.pod("behind-a-gate", "readinessGates: [{conditionType: example.test/open}]")
		b.await(pod, "{.status.phase} "+ready, "Running False")
		open := client.RawPatch(types.StrategicMergePatchType, []byte(`{"status": {"conditions": [{"type": "example.test/open", "status": "True"}]}}`))
		b.Expect(b.client.Status().Patch(b.t.Context(), pod, open)).To(Succeed())
		b.await(pod, ready, "True")
	})
	b.run("a deleted pod that a finalizer holds has ended", func(b bench) {
		pod := b.pod("held", "")
		b.patch(pod, `{"metadata": {"finalizers": ["example.test/hold"]}}`)
		b.await(pod, ready, "True")
		b.Expect(b.client.Delete(b.t.Context(), pod)).To(Succeed())
		b.await(pod, "{.status.phase} {.metadata.deletionGracePeriodSeconds} "+ready, "Succeeded 0 False")
	})
	b.run("a Deployment fills its Service, which gets an address", func(b bench) {
		b.await(b.workload("Deployment", "web", "replicas: 2", ""), "{.status.availableReplicas}", "2")
		service := b.create("v1", "Service", "web", "type: LoadBalancer, selector: {app: web}, ports: [{port: 80}]")
		b.await(service, "{.status.loadBalancer.ingress[*].ip}", `192\.0\.2\.\d+`)
		b.await(kube.New("v1", "Endpoints", "default", "web"), "{.subsets[0].addresses[*].nodeName}", "handsoff handsoff")
		b.Eventually(func() ([]discoveryv1.EndpointSlice, error) {
			slices, err := b.client.Typed.DiscoveryV1().EndpointSlices("default").List(b.t.Context(), metav1.ListOptions{})
			return slices.Items, err
		}, 2*time.Minute).Should(ContainElement(HaveField("Endpoints", HaveLen(2))))
	})
	b.run("a StatefulSet gets its volumes, and rolls", func(b bench) {
		set := b.workload("StatefulSet", "db", `replicas: 2,
			volumeClaimTemplates: [{metadata: {name: data}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}]`, "")
		b.await(set, "{.status.readyReplicas}", "2")
		b.patch(set, `{"spec": {"template": {"metadata": {"annotations": {"rolled": "yes"}}}}}`)
		b.await(set, "{.status.observedGeneration} {.status.updatedReplicas} {.status.readyReplicas}", "2 2 2")

		claim := kube.New("v1", "PersistentVolumeClaim", "default", "data-db-0")
		b.await(claim, "{.status.phase} {.spec.storageClassName}", "Bound handsoff")
		b.patch(claim, `{"spec": {"resources": {"requests": {"storage": "2Gi"}}}}`)
		b.await(claim, "{.status.capacity.storage}", "2Gi")
	})
	b.run("a claim of any class binds, and its volume goes with it", func(b bench) {
		claim := b.create("v1", "PersistentVolumeClaim", "fast", "storageClassName: gp3, accessModes: [ReadWriteMany], resources: {requests: {storage: 1Gi}}")
		b.await(claim, "{.status.phase}", "Bound")
		volume := kube.New("v1", "PersistentVolume", "", b.read(claim, "{.spec.volumeName}"))
		b.Expect(b.client.Delete(b.t.Context(), claim)).To(Succeed())
		b.await(volume, ready, gone)
	})
	b.run("a claim grows, unless its class was made to forbid that", func(b bench) {
		fixed := kube.New("storage.k8s.io/v1", "StorageClass", "", "fixed")
		fixed.Object["provisioner"] = "example.test/disks"
		b.Expect(b.client.Create(b.t.Context(), fixed)).To(Succeed())
		grow := func(class string) (*unstructured.Unstructured, error) {
			claim := b.create("v1", "PersistentVolumeClaim", class,
				"storageClassName: "+class+", accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}")
			b.await(claim, "{.status.phase}", "Bound")
			larger := client.RawPatch(types.MergePatchType, []byte(`{"spec": {"resources": {"requests": {"storage": "2Gi"}}}}`))
			return claim, b.client.Patch(b.t.Context(), claim, larger)
		}
		_, err := grow("fixed")
		b.Expect(err).To(MatchError(ContainSubstring("must support resize")))
		claim, err := grow("standard")
		b.Expect(err).To(Succeed())
		b.await(claim, "{.status.capacity.storage}", "2Gi")

		unnamed := b.create("v1", "PersistentVolumeClaim", "unnamed", "accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}")
		b.Expect(b.read(unnamed, "{.spec.storageClassName}")).To(Equal(node.Name), "the default class stays")
	})
	b.run("a Job completes", func(b bench) {
		job := b.create("batch/v1", "Job", "once", "completions: 2, template: {spec: {restartPolicy: Never, "+containers+"}}")
		b.await(job, `{.status.succeeded} {.status.conditions[?(@.type=="Complete")].status}`, "2 True")
	})
	b.run("a DaemonSet runs whichever labels it asks for", func(b bench) {
		b.await(b.workload("DaemonSet", "agent", "", `nodeSelector: {gpu: present}, affinity: {nodeAffinity: {
			requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: pool, operator: In, values: [a]}]}]}}}`),
			"{.status.numberReady}", "1")
	})
	b.run("a write that was refused is tried again", func(b bench) {
		policy := b.create("admissionregistration.k8s.io/v1", "ValidatingAdmissionPolicy", "no-status", `validations: [{expression: "false"}],
			matchConstraints: {resourceRules: [{apiGroups: [""], apiVersions: [v1], operations: [UPDATE], resources: [pods/status]}]}`)
		b.create("admissionregistration.k8s.io/v1", "ValidatingAdmissionPolicyBinding", "no-status", "policyName: no-status, validationActions: [Deny]")
		probe, nothing := b.pod("probe", ""), client.RawPatch(types.MergePatchType, []byte("{}"))
		b.Eventually(func() error { return b.client.Status().Patch(b.t.Context(), probe, nothing) }, 2*time.Minute).Should(MatchError(ContainSubstring("denied")))

		pod := b.pod("refused", "")
		b.await(pod, "{.spec.nodeName} {.status.phase}", "handsoff Pending")
		b.Expect(b.client.Delete(b.t.Context(), policy)).To(Succeed())
		b.await(pod, ready, "True")
	})
}

func TestWhatIsLeftOutDoesNothing(t *testing.T) {
	t.Parallel()
	b := connect(t, local.Options{SimulatedNode: true, Without: append([]string{"statefulset-controller"}, node.Parts...)})
	left := []*unstructured.Unstructured{
		b.workload("StatefulSet", "db", "", ""), b.pod("unbound", ""),
		b.create("v1", "Service", "web", "type: LoadBalancer, ports: [{port: 80}]"),
	}
	claim := b.create("v1", "PersistentVolumeClaim", "data", "storageClassName: gp3, accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}")

	b.await(b.workload("Deployment", "bound", "", "nodeName: handsoff"), "{.status.availableReplicas}", "1")
	for _, object := range left {
		b.Expect(object.GetResourceVersion()).To(Equal(b.read(object.DeepCopy(), "{.metadata.resourceVersion}")), object.GetKind())
	}
	b.Expect(b.read(claim, "{.status.phase}")).To(Equal("Pending"))
}
