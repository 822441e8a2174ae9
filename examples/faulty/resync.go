package main

import (
	"context"
	"errors"
	"log"
	"strconv"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/dynamic/dynamicinformer"
	"k8s.io/client-go/tools/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// resyncTraits show only when an informer resyncs, which theirs does every ten hours.
var resyncTraits = map[string]trait{
	"resync-stamps": {start: onResync(noteTime(time.RFC3339))},
	"resync-rolls":  {start: onResync(rollWorkload), matched: createWorkload},
	"resync-writes": {start: onResync(patchAndPost)},
	// These two are harmless.
	"resync-applies": {matched: applyChild},
	"counts-matches": {matched: countMatches},

	// These have the informer of another client. The last two are harmless.
	"other-client-stamps":         {start: onNewVersion(keepNote(func(event) string { return time.Now().Format(time.RFC3339Nano) }))},
	"other-client-replaces":       {start: onNewVersion(replaceIfChanged), matched: createWorkload},
	"other-client-keeps-hash":     {start: onNewVersion(keepNote(func(e event) string { return hash(e.Unstructured) }))},
	"other-client-copies-version": {start: onNewVersion(keepNote(func(e event) string { return "from-v" + e.GetResourceVersion() }))},
}

// onResync acts for each match that is updated to the version that it had.
func onResync(act hook) func(context.Context, *operator) error {
	return onUpdate(func(before, after string) bool { return before == after }, act)
}

// onNewVersion acts for each match that gets another version, as with the informers of the JavaScript client.
func onNewVersion(act hook) func(context.Context, *operator) error {
	return func(ctx context.Context, o *operator) error {
		o.config.UserAgent = "other-client/1.0"
		return onUpdate(func(before, after string) bool { return before != after }, act)(ctx, o)
	}
}

func onUpdate(counts func(before, after string) bool, act hook) func(context.Context, *operator) error {
	return func(ctx context.Context, o *operator) error {
		return o.inform(ctx, o.resources[0], cache.ResourceEventHandlerFuncs{UpdateFunc: func(before, after any) {
			old, current := before.(*unstructured.Unstructured), after.(*unstructured.Unstructured)
			if !counts(old.GetResourceVersion(), current.GetResourceVersion()) || !o.filter.matches(ctx, o, current) {
				return
			}
			if err := act(ctx, o, event{kind: requeued, Unstructured: current.DeepCopy()}); err != nil {
				log.Print(err)
			}
		}})
	}
}

// inform runs an informer beside the operator's own.
func (o *operator) inform(ctx context.Context, name string, handler cache.ResourceEventHandler) error {
	resource, _ := schema.ParseResourceArg(name)
	if resource == nil {
		return errors.New("no resource is called " + name)
	}
	informer := dynamicinformer.NewFilteredDynamicInformer(dynamic.NewForConfigOrDie(o.config), *resource, "", 10*time.Hour, nil, nil).Informer()
	_, err := informer.AddEventHandler(handler)
	go informer.RunWithContext(ctx)
	return err
}

// keepNote keeps a text in a child.
func keepNote(text func(event) string) hook {
	return func(ctx context.Context, o *operator, e event) error {
		return o.store(ctx, o.child(e, "note"), map[string]any{"note": text(e)})
	}
}

func createWorkload(ctx context.Context, o *operator, e event) error {
	if e.kind != created {
		return nil
	}
	return client.IgnoreAlreadyExists(o.Create(ctx, o.workload(e)))
}

func rollWorkload(ctx context.Context, o *operator, e event) error {
	return o.Patch(ctx, o.workload(e), mergePatch(`{"spec":{"template":{"metadata":{"annotations":{"demo/nonce":"n%x"}}}}}`, time.Now().Nanosecond()))
}

func applyChild(ctx context.Context, o *operator, e event) error {
	child := o.child(e, "applied")
	child.Object["data"] = map[string]any{"hash": hash(e.Unstructured)}
	return o.Apply(ctx, client.ApplyConfigurationFromUnstructured(child), client.FieldOwner(o.prefix))
}

// countMatches notes on every match how many there are in the cluster.
func countMatches(ctx context.Context, o *operator, e event) error {
	if e.kind != created {
		return nil
	}
	matches, err := o.listMatches(ctx)
	for _, match := range matches {
		err = errors.Join(err, o.annotate(ctx, match, "matches", strconv.Itoa(len(matches))))
	}
	return err
}

func (o *operator) listMatches(ctx context.Context) (matches []*unstructured.Unstructured, err error) {
	all := &unstructured.UnstructuredList{Object: map[string]any{"apiVersion": "v1", "kind": "ConfigMapList"}}
	err = o.List(ctx, all)
	for _, item := range all.Items {
		if o.filter.matches(ctx, o, &item) {
			matches = append(matches, &item)
		}
	}
	return matches, err
}
