package main

import (
	"context"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// The hooks in this file run a Deployment or a Pod for each match.

func (o *operator) workload(e event) *unstructured.Unstructured {
	workload, labels := o.child(e, "app"), map[string]any{"app": string(e.GetUID())}
	workload.SetAPIVersion("apps/v1")
	workload.SetKind("Deployment")
	// A kubelet pulls one image at a time, and removes no pod that waits for its turn.
	container := map[string]any{"name": "main", "image": "example.invalid/main:v1", "imagePullPolicy": "Never"}
	workload.Object["spec"] = map[string]any{
		"selector": map[string]any{"matchLabels": labels},
		"template": map[string]any{
			"metadata": map[string]any{"labels": labels},
			"spec":     map[string]any{"containers": []any{container}},
		},
	}
	return workload
}

// onceReady makes the Deployment, polls it, and acts on each pass that finds it ready.
func onceReady(act hook) hook {
	return every(400*time.Millisecond, func(ctx context.Context, o *operator, e event) error {
		workload := o.workload(e)
		err := o.Get(ctx, client.ObjectKeyFromObject(workload), workload)
		if apierrors.IsNotFound(err) {
			return o.Create(ctx, workload)
		}
		if ready, _, _ := unstructured.NestedInt64(workload.Object, "status", "readyReplicas"); err != nil || ready == 0 {
			return err
		}
		return act(ctx, o, e)
	})
}

func noteReady(ctx context.Context, o *operator, e event) error {
	return o.annotate(ctx, e.Unstructured, "ready", "true")
}

func deleteWorkload(ctx context.Context, o *operator, e event) error {
	return client.IgnoreNotFound(o.Delete(ctx, o.workload(e)))
}

// keepPod makes a Pod, to which admission adds a volume with a generated name.
func keepPod(ctx context.Context, o *operator, e event) error {
	pod := o.child(e, "pod")
	pod.SetKind("Pod")
	if err := o.Get(ctx, client.ObjectKeyFromObject(pod), pod); !apierrors.IsNotFound(err) {
		return err
	}
	pod.Object["spec"], _, _ = unstructured.NestedMap(o.workload(e).Object, "spec", "template", "spec")
	return o.Create(ctx, pod)
}
