package node

import (
	"context"
	"log"
	"maps"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/client-go/kubernetes"
)

// schedule binds a pod whatever it asks of its node, since the one node stands for all that a real cluster would have.
func schedule(ctx context.Context, client kubernetes.Interface, pod *corev1.Pod) error {
	if isKeptOff(pod.Spec) || pod.DeletionTimestamp != nil || len(pod.Spec.SchedulingGates) > 0 {
		return nil
	}
	return client.CoreV1().Pods(pod.Namespace).Bind(ctx, &corev1.Binding{
		ObjectMeta: metav1.ObjectMeta{Name: pod.Name, UID: pod.UID},
		Target:     corev1.ObjectReference{Kind: "Node", Name: nodeFor(pod.Spec)},
	}, metav1.CreateOptions{})
}

func isKeptOff(pod corev1.PodSpec) bool { return labels.Set(pod.NodeSelector).Has(NeverLabel) }

// nodeFor heeds an affinity for one node by its name. The DaemonSet controller would replace a pod that landed elsewhere.
func nodeFor(pod corev1.PodSpec) string {
	for _, term := range requiredTerms(pod) {
		for _, field := range term.MatchFields {
			if field.Key == metav1.ObjectNameField && field.Operator == corev1.NodeSelectorOpIn {
				return field.Values[0]
			}
		}
	}
	return Name
}

func requiredTerms(pod corev1.PodSpec) []corev1.NodeSelectorTerm {
	if pod.Affinity == nil || pod.Affinity.NodeAffinity == nil || pod.Affinity.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution == nil {
		return nil
	}
	return pod.Affinity.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution.NodeSelectorTerms
}

// labelForDaemonSets gives the node the labels that DaemonSets ask for, as their controller makes no pod for a node that lacks one.
func labelForDaemonSets(ctx context.Context, client kubernetes.Interface, log *log.Logger) {
	daemonSets := newController[*appsv1.DaemonSet](client.AppsV1().RESTClient(), "daemonsets", log)
	daemonSets.run(ctx, func(ctx context.Context, set *appsv1.DaemonSet) error {
		if isKeptOff(set.Spec.Template.Spec) || set.Status.DesiredNumberScheduled > 0 {
			return nil
		}
		node, err := client.CoreV1().Nodes().Get(ctx, Name, metav1.GetOptions{})
		if err != nil {
			return err
		}
		// A label keeps its first value, or two DaemonSets would take the node from each other.
		merged := labels.Merge(wantedLabels(set.Spec.Template.Spec), node.Labels)
		if maps.Equal(merged, node.Labels) {
			return nil
		}
		node.Labels = merged
		_, err = client.CoreV1().Nodes().Update(ctx, node, metav1.UpdateOptions{})
		return err
	})
}

// wantedLabels satisfies a pod's nodeSelector, and the first term of its affinity.
func wantedLabels(pod corev1.PodSpec) labels.Set {
	wanted := labels.Set{}
	if terms := requiredTerms(pod); len(terms) > 0 {
		for _, requirement := range terms[0].MatchExpressions {
			switch requirement.Operator {
			case corev1.NodeSelectorOpIn:
				wanted[requirement.Key] = requirement.Values[0]
			case corev1.NodeSelectorOpExists:
				wanted[requirement.Key] = ""
			}
		}
	}
	return labels.Merge(wanted, pod.NodeSelector)
}
