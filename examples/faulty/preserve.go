package main

import (
	"context"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// preserveFaults lose what another writer has set.
var preserveFaults = map[string]trait{
	"drops-annotations": {matched: whenStale(replaceAnnotations)},
	"drops-labels":      {matched: whenStale(replaceLabels)},
	"drops-finalizers":  {matched: keepFinalizer, excluded: when(exists, dropFinalizer), leaving: clearFinalizers},
	"rebuilds-child":    {matched: rebuildChild},
	"old-client":        {matched: whenStale(updateKnownFields)},
	"blind-finalizer":   {matched: addFinalizerBlindly, excluded: when(exists, dropFinalizer), leaving: dropFinalizer},
}

// residueFaults keep an object from going.
var residueFaults = map[string]trait{
	"strands-former-match": {matched: keepFinalizer, leaving: dropFinalizer},
	"revives": {leaving: func(ctx context.Context, o *operator, e event) error {
		// As CreateOrUpdate does for an object that has gone meanwhile.
		empty := &unstructured.Unstructured{}
		empty.SetGroupVersionKind(e.GroupVersionKind())
		empty.SetNamespace(e.GetNamespace())
		empty.SetName(e.GetName())
		return client.IgnoreAlreadyExists(o.Create(ctx, empty))
	}},
	"never-finalizes": {matched: keepFinalizer, excluded: when(exists, dropFinalizer)},
}

// whenStale limits a hook to content that has not been stamped.
func whenStale(act hook) hook {
	return func(ctx context.Context, o *operator, e event) error {
		if o.annotation(e.Unstructured, "hash") == hash(e.Unstructured) {
			return nil
		}
		return act(ctx, o, e)
	}
}

func replaceAnnotations(ctx context.Context, o *operator, e event) error {
	e.SetAnnotations(map[string]string{o.prefix + "/hash": hash(e.Unstructured)})
	return o.Update(ctx, e.Unstructured)
}

func replaceLabels(ctx context.Context, o *operator, e event) error {
	e.SetLabels(o.filter.labels)
	return o.Update(ctx, e.Unstructured)
}

func (o *operator) finalizer() string { return o.prefix + ".example/cleanup" }

func (o *operator) isFinalizing(e event) bool {
	return slices.Contains(e.GetFinalizers(), o.finalizer())
}

func dropFinalizer(ctx context.Context, o *operator, e event) error {
	if !o.isFinalizing(e) {
		return nil
	}
	e.SetFinalizers(slices.DeleteFunc(e.GetFinalizers(), func(name string) bool { return name == o.finalizer() }))
	return o.Update(ctx, e.Unstructured)
}

func clearFinalizers(ctx context.Context, o *operator, e event) error {
	if !o.isFinalizing(e) {
		return nil
	}
	e.SetFinalizers(nil)
	return o.Update(ctx, e.Unstructured)
}

// addFinalizerBlindly keeps all that it has read, but a merge patch replaces the whole list.
func addFinalizerBlindly(ctx context.Context, o *operator, e event) error {
	if o.isFinalizing(e) {
		return nil
	}
	return o.Patch(ctx, e.Unstructured, mergePatch(`{"metadata":{"finalizers":%s}}`, toJSON(append(e.GetFinalizers(), o.finalizer()))))
}

// rebuildChild sends the child as it would create it.
func rebuildChild(ctx context.Context, o *operator, e event) error {
	child := o.child(e, "summary")
	child.Object["data"] = map[string]any{"hash": hash(e.Unstructured)}
	switch o.stored(ctx, child, "hash") {
	case hash(e.Unstructured):
		return nil
	case "":
		return client.IgnoreAlreadyExists(o.Create(ctx, child))
	}
	return o.Update(ctx, child)
}

// updateKnownFields does what decoding into an old struct does.
func updateKnownFields(ctx context.Context, o *operator, e event) error {
	known := strings.Fields("apiVersion kind metadata data spec status mode size text")
	for _, fields := range []any{e.Object, e.Object["spec"]} {
		fields, _ := fields.(map[string]any)
		maps.DeleteFunc(fields, func(name string, _ any) bool { return !slices.Contains(known, name) })
	}
	return o.Update(ctx, e.Unstructured)
}
