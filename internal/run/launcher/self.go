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

	"github.com/handsoff-e2e/handsoff/internal/base/pointer"
	"github.com/handsoff-e2e/handsoff/internal/base/yamlfile"
	"github.com/handsoff-e2e/handsoff/internal/cluster/node"
	"github.com/handsoff-e2e/handsoff/internal/profile/workload"
)

// installSelf makes the Pod and the Deployment whose names the container is told, as many operators read
// theirs or make it an owner. Neither runs. One that cannot be made stops nothing, since most want only the name.
func (c *Command) installSelf(ctx context.Context) {
	variables, shipped := c.replaced.Container.Env, c.replaced.Workload
	if slices.ContainsFunc(variables, isPodName) {
		pod, _ := runtime.DefaultUnstructuredConverter.ToUnstructured(ownPod(c.replaced)) // It fails only for what is no struct.
		c.installUnlessThere(ctx, &unstructured.Unstructured{Object: pod})
	}
	// A StatefulSet with no replicas would delete the Pod.
	if shipped.GetKind() == "Deployment" && slices.ContainsFunc(variables, func(v corev1.EnvVar) bool { return v.Value == shipped.GetName() }) {
		deployment := shipped.DeepCopy()
		pointer.To("spec", "replicas").Set(deployment.Object, int64(0))
		c.installUnlessThere(ctx, deployment)
	}
}

func (c *Command) installUnlessThere(ctx context.Context, object *unstructured.Unstructured) {
	if c.factory.Client.Get(ctx, client.ObjectKeyFromObject(object), object.DeepCopy()) == nil {
		return
	}
	if err := c.factory.Install(ctx, []yamlfile.Object{{Unstructured: object, Position: c.operator.Position}}); err != nil {
		c.host.Note(fmt.Sprintf("%s runs without a %s of its own: %v", c.operator.Name, object.GetKind(), err))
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
