package main

import (
	"context"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"sigs.k8s.io/controller-runtime/pkg/client"
)

// sizeFaults write too much, or ever more.
var sizeFaults = map[string]trait{
	// This one is harmless alone. It takes a second copy with another prefix.
	"snapshots-foreign-annotations": {matched: snapshotForeignAnnotations},
	"nests-snapshots":               {matched: onInput(snapshotAllAnnotations)},
	"grows-child-list":              {matched: onInput(appendToChild)},
	"copies-input":                  {matched: snapshotInput},
	"child-per-edit":                {matched: makeChildPerContent},
	"idle-patch":                    {matched: on(created, sendIdlePatch)},
	"padded-patch":                  {matched: on(created, sendPaddedPatch)},
	"repeats-apply":                 {matched: applyLargeChild},
	"large-annotation":              {matched: on(created, updateWithLargeAnnotation)},
	"grows-requests":                {matched: onInput(sendLongerPatch)},
	"grows-journal":                 {matched: onInput(appendToJournal)},
	"grows-small-journal":           {matched: onInput(appendToSmallJournal)},
	"grows-when-settled":            {matched: onInput(appendOnceSettled)},
}

func snapshotForeignAnnotations(ctx context.Context, o *operator, e event) error {
	foreign := e.GetAnnotations()
	for key := range foreign {
		if strings.HasPrefix(key, o.prefix+"/") {
			delete(foreign, key)
		}
	}
	return o.annotate(ctx, e.Unstructured, "last-handled", toJSON(foreign))
}

func snapshotAllAnnotations(ctx context.Context, o *operator, e event) error {
	return o.annotate(ctx, e.Unstructured, "last-applied", toJSON(e.GetAnnotations()))
}

func appendToChild(ctx context.Context, o *operator, e event) error {
	child := o.child(e, "seen")
	return o.store(ctx, child, map[string]any{"list": o.stored(ctx, child, "list") + "ok,"})
}

func snapshotInput(ctx context.Context, o *operator, e event) error {
	return o.annotate(ctx, e.Unstructured, "input", content(e.Unstructured))
}

func makeChildPerContent(ctx context.Context, o *operator, e event) error {
	return o.store(ctx, o.child(e, hash(e.Unstructured)), map[string]any{"ready": "true"})
}

const manyBytes = 200_000

// sendIdlePatch removes keys that are not there.
func sendIdlePatch(ctx context.Context, o *operator, e event) error {
	return o.Patch(ctx, e.Unstructured, mergePatch(`{"data":{"%s":null}}`, strings.Repeat("k", manyBytes)))
}

func sendPaddedPatch(ctx context.Context, o *operator, e event) error {
	return o.Patch(ctx, e.Unstructured, mergePatch(`{"metadata":{"labels":{"padded":"true"}}%s}`, strings.Repeat(" ", manyBytes)))
}

func applyLargeChild(ctx context.Context, o *operator, e event) error {
	child := o.child(e, "bundle")
	child.Object["data"] = map[string]any{"bundle": strings.Repeat("b", manyBytes/4)}
	return o.Apply(ctx, client.ApplyConfigurationFromUnstructured(child), client.FieldOwner(o.prefix))
}

func updateWithLargeAnnotation(ctx context.Context, o *operator, e event) error {
	_ = unstructured.SetNestedField(e.Object, strings.Repeat("m", manyBytes/2), "metadata", "annotations", o.prefix+"/manual")
	return o.Update(ctx, e.Unstructured)
}

// sendLongerPatch stores nothing more, so only the requests show it.
func sendLongerPatch(ctx context.Context, o *operator, e event) error {
	previous, _ := o.memory.LoadOrStore(e.GetUID(), "")
	padding, _ := previous.(string)
	o.memory.Store(e.GetUID(), padding+"    ")
	return o.Patch(ctx, e.Unstructured, mergePatch(`{"metadata":{"annotations":{"%s/hash":%q}}%s}`, o.prefix, hash(e.Unstructured), padding))
}

// appendToSmallJournal writes an object that names no match, and stays far below any limit.
func appendToSmallJournal(ctx context.Context, o *operator, e event) error {
	journal := o.sharedMap("journal")
	return o.store(ctx, journal, map[string]any{"lines": o.stored(ctx, journal, "lines") + hash(e.Unstructured) + "\n"})
}

// appendOnceSettled adds to a history after a moment, unless another edit has come by then.
func appendOnceSettled(ctx context.Context, o *operator, e event) error {
	object, edited := e.DeepCopy(), hash(e.Unstructured)
	time.AfterFunc(150*time.Millisecond, func() {
		if o.Get(ctx, client.ObjectKeyFromObject(object), object) == nil && hash(object) == edited {
			_ = o.annotate(ctx, object, "history", o.annotation(object, "history")+edited) // It only loses an entry.
		}
	})
	return nil
}
