// Package node simulates a node, and what a cloud brings with one: a scheduler, a kubelet, volumes and load balancers.
// It runs no container and sends no heartbeat.
//
// kwok's controllers do a part of this, but they delete and patch a pod by its name alone, which can hit a StatefulSet's
// next pod of that name. They also give up on a write that a webhook fails, as an operator's does during its restart.
package node

import (
	"context"
	"fmt"
	"log"
	"runtime"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	kruntime "k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
)

const (
	// Name is that of the Node, and of the default StorageClass.
	Name = "handsoff"
	// NeverLabel is on no node. A pod whose nodeSelector has it is neither scheduled nor run.
	NeverLabel = "handsoff.test/never"
	// FailingAnnotation makes a running pod unready for as long as it has it. On a namespace it makes the pods of Jobs fail.
	FailingAnnotation = "handsoff.test/failing"
)

// These parts can be left out, for an operator that does the same job.
const (
	Scheduler    = "scheduler"
	Provisioner  = "provisioner"
	LoadBalancer = "load-balancer"
)

// Parts lists those that can be left out.
var Parts = []string{Scheduler, Provisioner, LoadBalancer}

// Config says how to simulate the node.
type Config struct {
	// Client must be allowed everything.
	Client *rest.Config
	// Version is the kubelet's, such as v1.34.3.
	Version string
	// Without names the Parts to leave out.
	Without []string
	Agents  []Agent
	// Now is the cluster's time of day.
	Now func() time.Time
	// Log gets each write that failed, and will be tried again.
	Log *log.Logger
}

// Start returns once the Node is there. The simulation goes on until ctx ends.
func Start(ctx context.Context, config Config) error {
	access := rest.CopyConfig(config.Client)
	// The user agent is also the name in managedFields.
	access.UserAgent, access.QPS, access.WarningHandler = "kubelet", -1, rest.NoWarnings{}
	access.ContentType = kruntime.ContentTypeProtobuf
	client, err := kubernetes.NewForConfig(access)
	if err != nil {
		return err
	}
	core := client.CoreV1().RESTClient()
	pods := newController[*corev1.Pod](core, "pods", config.Log)
	port, err := endpoint{pods: pods.objects, agents: config.Agents}.serve(ctx, config.Log)
	if err != nil {
		return fmt.Errorf("starting the simulated kubelet's endpoint: %w", err)
	}
	if err := register(ctx, client, newNode(config.Version, port)); err != nil {
		return fmt.Errorf("registering the simulated node: %w", err)
	}
	runs := func(part string) bool { return !slices.Contains(config.Without, part) }

	kubelet := kubelet{client: client, now: config.Now, agents: config.Agents, addresses: newAddressPool(podNetworks, pods.objects, podAddress)}
	go pods.run(ctx, func(ctx context.Context, pod *corev1.Pod) error {
		if pod.Spec.NodeName == "" && runs(Scheduler) {
			return schedule(ctx, client, pod)
		}
		return kubelet.sync(ctx, pod)
	})
	if kubelet.agents.readFiles() {
		go newController[*corev1.Secret](core, "secrets", config.Log).run(ctx, wakePodsBeside[*corev1.Secret](pods))
		go newController[*corev1.ConfigMap](core, "configmaps", config.Log).run(ctx, wakePodsBeside[*corev1.ConfigMap](pods))
	}
	if runs(Scheduler) {
		go labelForDaemonSets(ctx, client, config.Log)
	}
	if runs(LoadBalancer) {
		go balanceLoad(ctx, client, config.Log)
	}
	if runs(Provisioner) {
		return startProvisioner(ctx, client, config.Log)
	}
	return nil
}

// wakePodsBeside has the pods that may mount an object read it again.
func wakePodsBeside[T metav1.Object](pods *controller[*corev1.Pod]) func(context.Context, T) error {
	return func(_ context.Context, changed T) error {
		for _, key := range pods.objects.ListKeys() {
			if strings.HasPrefix(key, changed.GetNamespace()+"/") {
				pods.queue.Add(key)
			}
		}
		return nil
	}
}

func register(ctx context.Context, client kubernetes.Interface, node *corev1.Node) error {
	node, err := client.CoreV1().Nodes().Create(ctx, node, metav1.CreateOptions{})
	if err != nil {
		return err
	}
	// Admission taints each new Node as not ready.
	node.Spec.Taints = nil
	_, err = client.CoreV1().Nodes().Update(ctx, node, metav1.UpdateOptions{})
	return err
}

func newNode(version string, port int32) *corev1.Node {
	// Nothing enforces these. They are for an operator that looks before it makes pods.
	capacity := corev1.ResourceList{
		corev1.ResourceCPU: resource.MustParse("1k"), corev1.ResourceMemory: resource.MustParse("16Ti"),
		corev1.ResourceEphemeralStorage: resource.MustParse("1Pi"), corev1.ResourcePods: resource.MustParse("1M"),
	}
	now := metav1.Now()
	return &corev1.Node{
		ObjectMeta: metav1.ObjectMeta{Name: Name, Labels: map[string]string{
			corev1.LabelHostname: Name, corev1.LabelOSStable: "linux", corev1.LabelArchStable: runtime.GOARCH,
		}},
		Status: corev1.NodeStatus{
			Capacity: capacity, Allocatable: capacity,
			Addresses:       []corev1.NodeAddress{{Type: corev1.NodeInternalIP, Address: hostAddress}, {Type: corev1.NodeExternalDNS, Address: endpointAddress}},
			DaemonEndpoints: corev1.NodeDaemonEndpoints{KubeletEndpoint: corev1.DaemonEndpoint{Port: port}},
			NodeInfo:        corev1.NodeSystemInfo{KubeletVersion: version, OperatingSystem: "linux", Architecture: runtime.GOARCH},
			Conditions: []corev1.NodeCondition{{
				Type: corev1.NodeReady, Status: corev1.ConditionTrue, Reason: "KubeletReady", Message: "handsoff simulates this node",
				LastHeartbeatTime: now, LastTransitionTime: now,
			}},
		},
	}
}
