package main

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// madeByLabel marks its children, which it does not handle as inputs.
const madeByLabel = "demo/made-by"

func toJSON(value any) string {
	text, _ := json.Marshal(value) // Only what came from JSON is passed in.
	return string(text)
}

func content(object *unstructured.Unstructured) string {
	return toJSON([]any{object.Object["data"], object.Object["spec"]})
}

func hash(object *unstructured.Unstructured) string {
	return fmt.Sprintf("%.6x", sha256.Sum256([]byte(content(object))))
}

func newObject(apiVersion, kind, namespace, name string) *unstructured.Unstructured {
	object := &unstructured.Unstructured{}
	object.SetAPIVersion(apiVersion)
	object.SetKind(kind)
	object.SetNamespace(namespace)
	object.SetName(name)
	return object
}

func stamp(ctx context.Context, o *operator, e event) error {
	return o.annotate(ctx, e.Unstructured, "hash", hash(e.Unstructured))
}

// when limits a hook to some events.
func when(condition func(event) bool, act hook) hook {
	return func(ctx context.Context, o *operator, e event) error {
		if !condition(e) {
			return nil
		}
		return act(ctx, o, e)
	}
}

func on(kind eventKind, act hook) hook {
	return when(func(e event) bool { return e.kind == kind }, act)
}

// onInput passes over the echoes of the operator's own writes, and over what a restart finds stamped.
func onInput(act hook) hook {
	return func(ctx context.Context, o *operator, e event) error {
		if e.kind == created || e.contentChanged {
			return act(ctx, o, e)
		}
		return on(listed, whenStale(act))(ctx, o, e)
	}
}

func (o *operator) annotation(object *unstructured.Unstructured, name string) string {
	return object.GetAnnotations()[o.prefix+"/"+name]
}

// annotate writes only if the value differs. An empty one removes the annotation.
func (o *operator) annotate(ctx context.Context, object *unstructured.Unstructured, name, value string) error {
	if o.annotation(object, name) == value {
		return nil
	}
	text := "null"
	if value != "" {
		text = toJSON(value)
	}
	return o.Patch(ctx, object, mergePatch(`{"metadata":{"annotations":{"%s/%s":%s}}}`, o.prefix, name, text))
}

func mergePatch(format string, args ...any) client.Patch {
	return client.RawPatch(types.MergePatchType, fmt.Appendf(nil, format, args...))
}

// stemOf suits a label, and leaves room in a child's name for a suffix.
func stemOf(parent event) string { return parent.GetName()[:min(len(parent.GetName()), 63)] }

func (o *operator) child(parent event, suffix string) *unstructured.Unstructured {
	child := newObject("v1", "ConfigMap", parent.GetNamespace(), stemOf(parent)+"-"+suffix)
	if parent.GetNamespace() == "" {
		child.SetNamespace("default")
	}
	child.SetLabels(map[string]string{madeByLabel: o.prefix})
	child.SetOwnerReferences([]metav1.OwnerReference{*metav1.NewControllerRef(parent, parent.GroupVersionKind())})
	return child
}

// store creates a child with the data, or brings its data up to date.
func (o *operator) store(ctx context.Context, child *unstructured.Unstructured, data any) error {
	stored := child.DeepCopy()
	if err := o.Get(ctx, client.ObjectKeyFromObject(child), stored); err != nil {
		child.Object["data"] = data
		return o.Create(ctx, child)
	}
	if isForeign := stored.GetLabels()[madeByLabel] == "" && child.GetLabels()[madeByLabel] != ""; isForeign {
		return nil
	}
	if toJSON(stored.Object["data"]) == toJSON(data) {
		return nil
	}
	stored.Object["data"] = data
	return o.Update(ctx, stored)
}

// stored returns a key of a child's data, or "".
func (o *operator) stored(ctx context.Context, child *unstructured.Unstructured, key string) string {
	child = newObject("v1", "ConfigMap", child.GetNamespace(), child.GetName())
	_ = o.Get(ctx, client.ObjectKeyFromObject(child), child) // At first there is none.
	value, _, _ := unstructured.NestedString(child.Object, "data", key)
	return value
}
