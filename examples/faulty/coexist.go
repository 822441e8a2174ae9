package main

import (
	"context"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

var coexistTraits = map[string]trait{
	"runs-deployment": {matched: deploy(func(_, _ *unstructured.Unstructured) {})},
	"autoscales":      {matched: keepAutoscaler},
	"sets-replicas": {matched: deploy(func(_, stored *unstructured.Unstructured) {
		_ = unstructured.SetNestedField(stored.Object, int64(1), "spec", "replicas") // Its spec is a map.
	})},
	// It keeps its workload stopped, which also stops a HorizontalPodAutoscaler.
	"hibernates": {matched: func(ctx context.Context, o *operator, e event) error {
		stop := func(workload *unstructured.Unstructured) {
			_ = unstructured.SetNestedField(workload.Object, int64(0), "spec", "replicas") // Its spec is a map.
		}
		wanted := o.workload(e)
		stop(wanted)
		return o.ensureOwn(ctx, wanted, stop)
	}},
	"rollout-replaces-metadata": {matched: deploy(func(_, stored *unstructured.Unstructured) {
		unstructured.RemoveNestedField(stored.Object, "spec", "template", "metadata", "annotations")
	})},
	"admission-updates": {matched: deploy(func(wanted, stored *unstructured.Unstructured) {
		if len(containersOf(stored)) != len(containersOf(wanted)) {
			_ = unstructured.SetNestedSlice(stored.Object, containersOf(wanted), "spec", "template", "spec", "containers") // These are maps.
		}
	})},
	"admission-replaces": {matched: inTurn(deploy(func(_, _ *unstructured.Unstructured) {}), replaceIfChanged)},
}

// deploy runs a Deployment for each match.
func deploy(change func(wanted, stored *unstructured.Unstructured)) hook {
	return func(ctx context.Context, o *operator, e event) error {
		wanted := o.workload(e)
		return o.ensureOwn(ctx, wanted, func(stored *unstructured.Unstructured) { change(wanted, stored) })
	}
}

func containersOf(workload *unstructured.Unstructured) []any {
	containers, _, _ := unstructured.NestedSlice(workload.Object, "spec", "template", "spec", "containers")
	return containers
}

// replaceIfChanged takes any container that it did not ask for as drift.
func replaceIfChanged(ctx context.Context, o *operator, e event) error {
	wanted, stored := o.workload(e), o.workload(e)
	if err := o.Get(ctx, client.ObjectKeyFromObject(stored), stored); err != nil || len(containersOf(stored)) == len(containersOf(wanted)) {
		return err
	}
	if err := o.Delete(ctx, stored); err != nil {
		return err
	}
	return o.Create(ctx, wanted)
}

func keepAutoscaler(ctx context.Context, o *operator, e event) error {
	autoscaler := o.child(e, "app")
	autoscaler.SetAPIVersion("autoscaling/v2")
	autoscaler.SetKind("HorizontalPodAutoscaler")
	autoscaler.Object["spec"] = map[string]any{
		"scaleTargetRef": map[string]any{"apiVersion": "apps/v1", "kind": "Deployment", "name": o.workload(e).GetName()},
		"maxReplicas":    int64(3),
	}
	return o.ensure(ctx, autoscaler, leaveAsItIs)
}
