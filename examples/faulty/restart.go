package main

import (
	"context"
	"os"
	"strconv"
	"time"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// restartFaults repeat or lose work. All but the first two show only with --deep.
var restartFaults = map[string]trait{
	"rewrites-at-start":  {matched: on(listed, noteProcess)},
	"skips-first-list":   {matched: when(func(e event) bool { return e.kind != listed }, stamp), unstamped: true},
	"marks-done-first":   {matched: stampThenKeepChild, unstamped: true},
	"swallows-errors":    {matched: stampOrShrug, unstamped: true},
	"generates-child":    {matched: generateChildOnce(time.Minute)},
	"impatient":          {matched: generateChildOnce(time.Second)},
	"stamps-after-error": {matched: stampOrResync, unstamped: true},
	// A deletion that a new list shows comes as a tombstone, which the operator drops.
	"ignores-tombstones": {matched: keepRemoteChild, leaving: on(deleted, deleteRemoteChild)},
}

// rbacFaults ask for more than their roles grant.
var rbacFaults = map[string]trait{
	"lists-everywhere": {start: listEverywhere},
}

func noteProcess(ctx context.Context, o *operator, e event) error {
	return o.annotate(ctx, e.Unstructured, "synced-by", strconv.Itoa(os.Getpid()))
}

// stampThenKeepChild takes the stamp to mean that the child is up to date.
func stampThenKeepChild(ctx context.Context, o *operator, e event) error {
	return whenStale(func(ctx context.Context, o *operator, e event) error {
		if err := stamp(ctx, o, e); err != nil {
			return err
		}
		return keepChild(ctx, o, e)
	})(ctx, o, e)
}

func stampOrShrug(ctx context.Context, o *operator, e event) error {
	_ = stamp(ctx, o, e)
	return nil
}

// stampOrResync recovers from an error with a pass over everything, and forgets the filter there.
func stampOrResync(ctx context.Context, o *operator, e event) error {
	failure := stamp(ctx, o, e)
	var all corev1.ConfigMapList
	if failure == nil || o.List(ctx, &all) != nil {
		return failure
	}
	for _, each := range all.Items {
		if each.Labels["demo/managed"] == "" && each.Data["greeting"] != "" {
			_ = o.annotate(ctx, newObject("v1", "ConfigMap", each.Namespace, each.Name), "resynced", "true")
		}
	}
	return failure
}

// generateChildOnce takes any error to mean that no child was made, and tries once more.
func generateChildOnce(patience time.Duration) hook {
	return on(created, func(ctx context.Context, o *operator, e event) error {
		hurried, cancel := context.WithTimeout(ctx, patience)
		defer cancel()
		if generateChild(hurried, o, e) == nil {
			return nil
		}
		return generateChild(ctx, o, e)
	})
}

func deleteRemoteChild(ctx context.Context, o *operator, e event) error {
	return client.IgnoreNotFound(o.Delete(ctx, o.remoteChild(e)))
}

// listEverywhere goes on without the answer, as an informer that is not waited for does.
func listEverywhere(ctx context.Context, o *operator) error {
	_ = o.List(ctx, &corev1.ConfigMapList{})
	return filterOnServer(ctx, o)
}
