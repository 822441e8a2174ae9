package launcher

import (
	"context"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/handsoff-e2e/handsoff/framework/internal/fixture"
	"github.com/handsoff-e2e/handsoff/framework/internal/kube"
	"github.com/handsoff-e2e/handsoff/framework/internal/workload"
	"github.com/handsoff-e2e/handsoff/framework/internal/yamlfile"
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
