package main

import (
	"context"
	"log"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/tools/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// readsTraits list past their cache.
var readsTraits = map[string]trait{
	"lists-on-any-secret": {start: onAnySecret(listSecrets)},
	"pages-on-any-secret": {start: onAnySecret(pageThroughNamespaces)},
	"lists-for-excluded":  {excluded: listSecrets},
	// These two are harmless.
	"lists-for-matches": {start: onAnySecret(func(context.Context, *operator, event) error { return nil }), matched: listSecrets},
	"lists-on-a-timer":  {start: listOnTimer},
}

func onAnySecret(act hook) func(context.Context, *operator) error {
	return func(ctx context.Context, o *operator) error {
		return o.inform(ctx, "secrets.v1.", cache.ResourceEventHandlerFuncs{UpdateFunc: func(_, after any) {
			if err := act(ctx, o, event{kind: updated, Unstructured: after.(*unstructured.Unstructured)}); err != nil {
				log.Print(err)
			}
		}})
	}
}

func listSecrets(ctx context.Context, o *operator, e event) error {
	return o.List(ctx, &corev1.SecretList{}, client.InNamespace(e.GetNamespace()))
}

func pageThroughNamespaces(ctx context.Context, o *operator, _ event) error {
	var page corev1.NamespaceList
	for first := true; first || page.Continue != ""; first = false {
		next := page.Continue
		page = corev1.NamespaceList{}
		if err := o.List(ctx, &page, client.Limit(3), client.Continue(next)); err != nil {
			return err
		}
	}
	return nil
}

func listOnTimer(ctx context.Context, o *operator) error {
	go func() {
		for range time.Tick(200 * time.Millisecond) {
			if err := o.List(ctx, &corev1.SecretList{}); err != nil {
				log.Print(err)
			}
		}
	}()
	return nil
}
