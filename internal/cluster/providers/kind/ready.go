package kind

import (
	"context"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"

	"github.com/handsoff-e2e/handsoff/internal/cluster/kube"
)

// readyTimeout is generous, since a loaded machine makes a run longer and must not make it fail.
const readyTimeout = 5 * time.Minute

// awaitNodes also waits for what the network needs on each. It does not wait for DNS, which comes much later and which no check uses.
func awaitNodes(ctx context.Context, admin *rest.Config) error {
	unlimited := rest.CopyConfig(admin)
	unlimited.QPS = -1
	client, err := kubernetes.NewForConfig(unlimited)
	if err != nil {
		return err
	}
	if err := kube.Eventually(ctx, readyTimeout, func(ctx context.Context) error { return nodesReady(ctx, client) }); err != nil {
		return fmt.Errorf("the kind cluster did not become ready: %w", err)
	}
	return nil
}

func nodesReady(ctx context.Context, client kubernetes.Interface) error {
	nodes, err := client.CoreV1().Nodes().List(ctx, metav1.ListOptions{})
	if err != nil {
		return err
	}
	for _, node := range nodes.Items {
		ready := slices.ContainsFunc(node.Status.Conditions, func(c corev1.NodeCondition) bool {
			return c.Type == corev1.NodeReady && c.Status == corev1.ConditionTrue
		})
		if !ready || slices.ContainsFunc(node.Spec.Taints, func(t corev1.Taint) bool { return t.Key == corev1.TaintNodeNotReady }) {
			return fmt.Errorf("node %s is not ready", node.Name)
		}
	}
	agents, err := client.AppsV1().DaemonSets(metav1.NamespaceSystem).List(ctx, metav1.ListOptions{})
	if err != nil {
		return err
	}
	for _, agent := range agents.Items {
		if agent.Status.ObservedGeneration == 0 || agent.Status.NumberReady < agent.Status.DesiredNumberScheduled {
			return fmt.Errorf("DaemonSet %s is not ready on every node", agent.Name)
		}
	}
	return nil
}
