package launcher

import (
	"context"
	"fmt"
	"strconv"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/handsoff-e2e/handsoff/internal/base/yamlfile"
	"github.com/handsoff-e2e/handsoff/internal/cluster/kube"
	"github.com/handsoff-e2e/handsoff/internal/cluster/pods"
	"github.com/handsoff-e2e/handsoff/internal/profile/workload"
	"github.com/handsoff-e2e/handsoff/internal/record/recorder"
	"github.com/handsoff-e2e/handsoff/internal/run/fixture"
)

const (
	// workloadLabel gives the index of a pod's workload.
	workloadLabel = "handsoff.test/workload"
	// asleepLabel is on no node.
	asleepLabel = "handsoff.test/asleep"
)

// deployed is one of an operator's workloads.
type deployed struct {
	yamlfile.Object
	index   string
	account fixture.Identity
	// uid is empty until it has been created.
	uid types.UID
}

func newDeployed(object yamlfile.Object, index int) (*deployed, error) {
	pod, err := workload.Read(object.Unstructured)
	if err != nil {
		return nil, err
	}
	return &deployed{Object: object, index: strconv.Itoa(index), account: fixture.Identity{
		Namespace: object.GetNamespace(), Name: workload.Account(pod),
	}}, nil
}

// leadTo puts the workload's pods in the group, and makes the recorder their API server.
func (w *deployed) leadTo(ctx context.Context, c *kube.Client, group *pods.Group, endpoint recorder.Endpoint) error {
	account := &corev1.ServiceAccount{}
	if err := c.Get(ctx, client.ObjectKey{Namespace: w.account.Namespace, Name: w.account.Name}, account); client.IgnoreNotFound(err) != nil {
		return err
	}
	return workload.Edit(w.Unstructured, func(pod *corev1.PodTemplateSpec) {
		metav1.SetMetaDataLabel(&pod.ObjectMeta, pods.Label, group.Name)
		metav1.SetMetaDataLabel(&pod.ObjectMeta, workloadLabel, w.index)
		redirect(pod, endpoint, ptr.Deref(account.AutomountServiceAccountToken, true))
	})
}

func (w *deployed) create(ctx context.Context, factory *fixture.Factory) error {
	if err := factory.Install(ctx, []yamlfile.Object{w.Object}); err != nil {
		return err
	}
	stored, err := w.stored(ctx, factory.Client)
	w.uid = stored.GetUID()
	return err
}

func (w *deployed) stub() *unstructured.Unstructured {
	return kube.New(w.GetAPIVersion(), w.GetKind(), w.GetNamespace(), w.GetName())
}

func (w *deployed) stored(ctx context.Context, c *kube.Client) (*unstructured.Unstructured, error) {
	stored := w.stub()
	return stored, c.Get(ctx, client.ObjectKeyFromObject(stored), stored)
}

func (w *deployed) replicas() int64 {
	if replicas, given, _ := unstructured.NestedInt64(w.Object.Object, "spec", "replicas"); given {
		return replicas
	}
	return 1
}

// counted fails unless the workload has as many pods as it should.
func (w *deployed) counted(ctx context.Context, c *kube.Client, all []corev1.Pod) error {
	if !workload.Lasts(w.Unstructured) {
		return nil
	}
	want, have := w.replicas(), int64(0)
	if w.GetKind() == "DaemonSet" {
		stored, err := w.stored(ctx, c)
		if err != nil {
			return err
		}
		if seen, _, _ := unstructured.NestedInt64(stored.Object, "status", "observedGeneration"); seen >= stored.GetGeneration() {
			want, _, _ = unstructured.NestedInt64(stored.Object, "status", "desiredNumberScheduled")
		}
	}
	for _, pod := range all {
		if pod.Labels[workloadLabel] == w.index {
			have++
		}
	}
	if have < want {
		return fmt.Errorf("%s %s has %d of its %d pods", w.GetKind(), w.GetName(), have, want)
	}
	return nil
}

// setAwake keeps the workload itself, since the operator may have made that the owner of other objects.
func (w *deployed) setAwake(ctx context.Context, c *kube.Client, awake bool) error {
	selector, replicas := `"true"`, int64(0)
	if awake {
		selector, replicas = "null", w.replicas()
	}
	switch kind := w.GetKind(); {
	case !workload.Lasts(w.Unstructured):
		return nil
	case kind == "Pod":
		return client.IgnoreNotFound(c.Delete(ctx, w.stub()))
	case kind == "DaemonSet":
		patch := fmt.Sprintf(`{"spec": {"template": {"spec": {"nodeSelector": {%q: %s}}}}}`, asleepLabel, selector)
		return c.Patch(ctx, w.stub(), client.RawPatch(types.MergePatchType, []byte(patch)))
	}
	patch := fmt.Sprintf(`{"spec": {"replicas": %d}}`, replicas)
	return c.SubResource("scale").Patch(ctx, w.stub(), client.RawPatch(types.MergePatchType, []byte(patch)))
}
