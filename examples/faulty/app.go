package main

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"k8s.io/klog/v2"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// appTraits are for the App of test/testdata. Each has a fault that needs an input which its sample lacks, but for the first.
var appTraits = map[string]trait{
	"serves-apps":        {matched: inTurn(keepSettings(replaceData, sorted), keepProxy)},
	"app-merges":         {matched: inTurn(keepSettings(maps.Copy[map[string]any, map[string]any], sorted), keepProxy)},
	"app-in-any-order":   {matched: inTurn(keepSettings(replaceData, func([]string) {}), keepProxy)},
	"app-keeps-proxy":    {matched: inTurn(keepSettings(replaceData, sorted), when(hasProxy, keepProxy))},
	"app-needs-proxy":    {matched: readProxy},
	"app-panics-goes-on": {matched: recovering(readProxy)},
	"app-panics-on-deletion": {matched: keepProxy, leaving: func(ctx context.Context, o *operator, _ event) error {
		return readProxy(ctx, o, event{Unstructured: &unstructured.Unstructured{}})
	}},
	"app-labels-with-url": {matched: func(ctx context.Context, o *operator, e event) error {
		child := o.child(e, "link")
		url, _, _ := unstructured.NestedString(e.Object, "spec", "url")
		child.SetLabels(map[string]string{madeByLabel: o.prefix, "demo/url": url})
		return o.ensure(ctx, child, func(stored *unstructured.Unstructured) { stored.SetLabels(child.GetLabels()) })
	}},
}

var repairTraits = map[string]trait{
	"watches-children": {start: wakeOwners},
	"remembers-names": {matched: func(ctx context.Context, o *operator, e event) error {
		if _, isKnown := o.memory.LoadOrStore("served "+e.GetName(), true); isKnown {
			return nil
		}
		return o.ensure(ctx, o.child(e, "once"), leaveAsItIs)
	}},
	"labels-with-name": {matched: func(ctx context.Context, o *operator, e event) error {
		child := o.child(e, "named")
		child.SetLabels(map[string]string{madeByLabel: o.prefix, "demo/for": e.GetName() + "-named"})
		return o.ensure(ctx, child, leaveAsItIs)
	}},
}

func sorted(names []string) { slices.Sort(names) }

func replaceData(stored, wanted map[string]any) {
	clear(stored)
	maps.Copy(stored, wanted)
}

// keepSettings gives a child a key for each of the App's settings, and one that lists them.
func keepSettings(update func(stored, wanted map[string]any), order func([]string)) hook {
	return func(ctx context.Context, o *operator, e event) error {
		settings, _, _ := unstructured.NestedMap(e.Object, "spec", "settings")
		names := slices.Collect(maps.Keys(settings))
		order(names)
		text, _, _ := unstructured.NestedString(e.Object, "spec", "text")
		data := map[string]any{"text": text, "names": strings.Join(names, ",")}
		maps.Copy(data, settings)
		child := o.child(e, "settings")
		child.Object["data"] = data
		return o.ensureOwn(ctx, child, func(stored *unstructured.Unstructured) { update(stored.Object["data"].(map[string]any), data) })
	}
}

func hasProxy(e event) bool {
	_, found, _ := unstructured.NestedMap(e.Object, "spec", "proxy")
	return found
}

func keepProxy(ctx context.Context, o *operator, e event) error {
	child := o.child(e, "proxy")
	if hasProxy(e) {
		port, _, _ := unstructured.NestedInt64(e.Object, "spec", "proxy", "port")
		return o.store(ctx, child, map[string]any{"port": toJSON(port)})
	}
	if err := o.Get(ctx, client.ObjectKeyFromObject(child), child); err != nil || !metav1.IsControlledBy(child, e) {
		return client.IgnoreNotFound(err)
	}
	return client.IgnoreNotFound(o.Delete(ctx, child))
}

// readProxy takes an optional section for granted.
func readProxy(ctx context.Context, o *operator, e event) error {
	proxy := e.Object["spec"].(map[string]any)["proxy"].(map[string]any)
	return o.store(ctx, o.child(e, "proxy"), map[string]any{"port": toJSON(proxy["port"])})
}

// recovering logs a panic as controller-runtime does.
func recovering(act hook) hook {
	return func(ctx context.Context, o *operator, e event) (err error) {
		defer func() {
			if cause := recover(); cause != nil {
				for _, log := range utilruntime.PanicHandlers {
					log(klog.NewContext(ctx, klog.Background().WithValues("name", e.GetName())), cause)
				}
				err = errors.New("recovered")
			}
		}()
		return act(ctx, o, e)
	}
}

// wakeOwners has the event of a child ConfigMap wake its owner.
func wakeOwners(ctx context.Context, o *operator) error {
	return o.watch(ctx, "configmaps.v1.", func(e *event) {
		if owner := metav1.GetControllerOf(e); owner != nil && e.GetLabels()[madeByLabel] != "" && e.kind != listed {
			o.queue.Add(&event{kind: requeued, Unstructured: newObject(owner.APIVersion, owner.Kind, e.GetNamespace(), owner.Name)})
		}
	})
}
