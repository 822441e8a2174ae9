package main

import (
	"context"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// disturbedTraits go wrong only when what they see is disturbed.
var disturbedTraits = map[string]trait{
	"trusts-its-cache": {start: cacheChildren, matched: func(ctx context.Context, o *operator, e event) error {
		// On an idle machine this lets the event of its last creation arrive.
		time.Sleep(200 * time.Millisecond)
		if _, isCached := o.memory.Load(e.GetUID()); isCached {
			return nil
		}
		return createGenerated(ctx, o, e)
	}},
	"deletes-by-name": {matched: keepSummary, start: func(ctx context.Context, o *operator) error {
		return o.watch(ctx, o.resources[0], func(e *event) {
			former, isKnown := o.memory.Swap(e.GetName(), e.GetUID())
			if isKnown && former != e.GetUID() && e.kind != created && e.GetLabels()[madeByLabel] == "" {
				_ = o.Delete(ctx, o.summary(*e)) // It may be gone.
			}
		})
	}},
	"initialises-by-mark": {matched: func(ctx context.Context, o *operator, e event) error {
		if o.annotation(e.Unstructured, "initialised") != "" {
			return nil
		}
		return inTurn(createGenerated, mark("initialised"))(ctx, o, e)
	}},
	"needs-credentials-at-once": {matched: func(ctx context.Context, o *operator, e event) error {
		if err := readCredentials(ctx, o, e); err != nil {
			return client.IgnoreNotFound(err)
		}
		return keepSummary(ctx, o, e)
	}},
	"waits-for-credentials": {matched: inTurn(readCredentials, keepSummary)},
	"gives-up-on-unready": {matched: inTurn(deploy(func(_, _ *unstructured.Unstructured) {}), every(time.Second, func(ctx context.Context, o *operator, e event) error {
		if isUnready(ctx, o, e) {
			return o.ensure(ctx, o.child(e, "gave-up"), leaveAsItIs)
		}
		return nil
	}))},
	"rolls-content": {matched: rollContent},
	"waits-for-ready-pods": {matched: every(time.Second, func(ctx context.Context, o *operator, e event) error {
		if isUnready(ctx, o, e) {
			return nil
		}
		return rollContent(ctx, o, e)
	})},
	"runs-job": {matched: keepJob},
	"gives-up-on-failed-pod": {matched: inTurn(keepJob, every(time.Second, func(ctx context.Context, o *operator, e event) error {
		job := o.job(e)
		err := o.Get(ctx, client.ObjectKeyFromObject(job), job)
		if failed, _, _ := unstructured.NestedInt64(job.Object, "status", "failed"); failed > 0 {
			return o.ensure(ctx, o.child(e, "gave-up"), leaveAsItIs)
		}
		return err
	}))},
	"heals-former-matches": {matched: deploy(func(_, _ *unstructured.Unstructured) {}), excluded: every(time.Second, func(ctx context.Context, o *operator, e event) error {
		if isUnready(ctx, o, e) {
			return o.Patch(ctx, o.workload(e), mergePatch(`{"spec": {"template": {"metadata": {"annotations": {"demo/healed": "true"}}}}}`))
		}
		return nil
	})},
	"replaces-for-image": {matched: inTurn(deploy(func(_, _ *unstructured.Unstructured) {}), func(ctx context.Context, o *operator, e event) error {
		wanted, stored := o.workload(e), o.workload(e)
		imageOf := func(workload *unstructured.Unstructured) any {
			return containersOf(workload)[0].(map[string]any)["image"]
		}
		if err := o.Get(ctx, client.ObjectKeyFromObject(stored), stored); err != nil || imageOf(stored) == imageOf(wanted) {
			return err
		}
		return inTurn(deleteWorkload, deploy(func(_, _ *unstructured.Unstructured) {}))(ctx, o, e)
	})},
	"outstays-its-lease": {start: func(ctx context.Context, o *operator) error { return o.awaitElection(ctx, func() {}) }},
}

func mark(name string) hook {
	return func(ctx context.Context, o *operator, e event) error {
		return o.annotate(ctx, e.Unstructured, name, "true")
	}
}

// rollContent has each edit replace the Deployment's pods.
func rollContent(ctx context.Context, o *operator, e event) error {
	setContent := func(workload *unstructured.Unstructured) {
		_ = unstructured.SetNestedField(workload.Object, toJSON(e.Object["data"]), "spec", "template", "metadata", "annotations", "demo/content")
	}
	wanted := o.workload(e)
	setContent(wanted)
	return o.ensureOwn(ctx, wanted, setContent)
}

func (o *operator) job(e event) *unstructured.Unstructured {
	job := o.child(e, "task")
	job.SetAPIVersion("batch/v1")
	job.SetKind("Job")
	pod, _, _ := unstructured.NestedMap(o.workload(e).Object, "spec", "template", "spec")
	pod["restartPolicy"] = "Never"
	job.Object["spec"] = map[string]any{"template": map[string]any{"spec": pod}}
	return job
}

func keepJob(ctx context.Context, o *operator, e event) error {
	return o.ensure(ctx, o.job(e), leaveAsItIs)
}

func createGenerated(ctx context.Context, o *operator, e event) error {
	child := o.child(e, "job")
	child.SetGenerateName(child.GetName() + "-")
	child.SetName("")
	return o.Create(ctx, child)
}

// cacheChildren remembers the owners for which a child's event has come.
func cacheChildren(ctx context.Context, o *operator) error {
	return o.watch(ctx, "configmaps.v1.", func(e *event) {
		for _, owner := range e.GetOwnerReferences() {
			o.memory.Store(owner.UID, true)
		}
	})
}

// isUnready reports whether the Deployment has lost its ready pod.
func isUnready(ctx context.Context, o *operator, e event) bool {
	workload := o.workload(e)
	if o.Get(ctx, client.ObjectKeyFromObject(workload), workload) != nil {
		return false
	}
	ready, _, _ := unstructured.NestedInt64(workload.Object, "status", "readyReplicas")
	return ready == 0 && strings.Contains(toJSON(workload.Object["status"]), "NewReplicaSetAvailable")
}
