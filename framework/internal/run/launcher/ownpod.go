package launcher

import (
	"context"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/handsoff-e2e/handsoff/framework/internal/base/yamlfile"
	"github.com/handsoff-e2e/handsoff/framework/internal/cluster/node"
	"github.com/handsoff-e2e/handsoff/framework/internal/profile/workload"
)

// installOwnPod makes the Pod whose name the container is told, as many operators read theirs or make it an owner.
// One that cannot be made stops nothing, since most want only the name.
func (c *command) installOwnPod(ctx context.Context) {
	pod := ownPod(c.replaced)
	key := client.ObjectKeyFromObject(pod)
	if !slices.ContainsFunc(c.replaced.Container.Env, isPodName) || c.factory.Client.Get(ctx, key, &corev1.Pod{}) == nil {
		return
	}
	content, err := runtime.DefaultUnstructuredConverter.ToUnstructured(pod)
	if err == nil {
		err = c.factory.Install(ctx, []yamlfile.Object{{Unstructured: &unstructured.Unstructured{Object: content}, Position: c.operator.Position}})
	}
	if err != nil {
		c.host.Note(fmt.Sprintf("%s runs without a Pod of its own: %v", c.operator.Name, err))
	}
}

func isPodName(variable corev1.EnvVar) bool {
	from := variable.ValueFrom
	return from != nil && from.FieldRef != nil && from.FieldRef.FieldPath == "metadata.name"
}

// ownPod is the workload's first pod, which no scheduler or kubelet takes.
func ownPod(replaced *workload.Replaced) *corev1.Pod {
	template := replaced.Pod.DeepCopy()
	pod := &corev1.Pod{
		TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "Pod"},
		ObjectMeta: metav1.ObjectMeta{
			Namespace: replaced.Workload.GetNamespace(), Name: replaced.Workload.GetName() + "-0",
			Labels: template.Labels, Annotations: template.Annotations,
		},
		Spec: template.Spec,
	}
	pod.Spec.NodeSelector, pod.Spec.SchedulerName, pod.Spec.NodeName = map[string]string{node.NeverLabel: "true"}, "handsoff-none", ""
	// A StatefulSet's claims are mounted, but are no volumes of its template.
	for i := range pod.Spec.Containers {
		pod.Spec.Containers[i].VolumeMounts = nil
	}
	pod.Spec.InitContainers, pod.Spec.Volumes = nil, nil
	return pod
}
