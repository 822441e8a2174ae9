package main

import (
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/client"
)

// quietFaults never come to rest, or take long to.
var quietFaults = map[string]trait{
	"timestamp-loop":  {matched: noteTime(time.RFC3339Nano)},
	"slow-round-loop": {matched: noteTime(time.RFC3339)},
	"idle-patch-loop": {matched: every(400*time.Millisecond, patchNothing)},
	"shuffles":        {matched: every(300*time.Millisecond, onTimer(rotate("a,b,c,d,e")))},
	"flip-flops":      {matched: every(300*time.Millisecond, onTimer(toggle))},
	// This one is harmless alone. It takes a second copy with another prefix.
	"claims":          {matched: claim},
	"bursts":          {matched: when(func(e event) bool { return e.contentChanged }, countUp)},
	"creates-forever": {matched: every(200*time.Millisecond, generateChild)},
	"index-loop":      {start: rewriteIndexOnTimer, matched: noteMatch},
	// These two need a node.
	"ready-loop":       {matched: onceReady(onTimer(noteTime(time.RFC3339Nano)))},
	"remakes-workload": {matched: onceReady(deleteWorkload)},
}

// eventFaults post too many Events.
var eventFaults = map[string]trait{
	"event-every-pass": {matched: every(400*time.Millisecond, postEvent)},
	"event-flood":      {matched: on(created, postManyEvents)},
}

// every has the object handled again after a pause, as RequeueAfter does.
func every(pause time.Duration, act hook) hook {
	return func(ctx context.Context, o *operator, e event) error {
		o.requeue(e, pause)
		return act(ctx, o, e)
	}
}

func onTimer(act hook) hook { return on(requeued, act) }

// noteTime wakes the operator with its own write. In whole seconds that ends once two rounds fall in one second.
func noteTime(layout string) hook {
	return func(ctx context.Context, o *operator, e event) error {
		now := time.Now().UTC().Format(layout)
		if e.GetKind() == "Widget" {
			return o.Status().Patch(ctx, e.Unstructured, mergePatch(`{"status":{"lastSync":%q}}`, now))
		}
		return o.annotate(ctx, e.Unstructured, "synced", now)
	}
}

func patchNothing(ctx context.Context, o *operator, e event) error {
	return client.IgnoreNotFound(o.Patch(ctx, e.Unstructured, mergePatch(`{}`)))
}

func rotate(initial string) hook {
	return func(ctx context.Context, o *operator, e event) error {
		words := strings.Split(initial, ",")
		if stored := o.annotation(e.Unstructured, "members"); stored != "" {
			words = strings.Split(stored, ",")
		}
		return o.annotate(ctx, e.Unstructured, "members", strings.Join(slices.Concat(words[1:], words[:1]), ","))
	}
}

func toggle(ctx context.Context, o *operator, e event) error {
	next := "Ready"
	if o.annotation(e.Unstructured, "phase") == next {
		next = "Pending"
	}
	return o.annotate(ctx, e.Unstructured, "phase", next)
}

// claim pauses so that two copies of it leave the machine some room.
func claim(ctx context.Context, o *operator, e event) error {
	if e.GetAnnotations()["shared.example/owner"] == o.prefix {
		return nil
	}
	time.Sleep(5 * time.Millisecond)
	return o.Patch(ctx, e.Unstructured, mergePatch(`{"metadata":{"annotations":{"shared.example/owner":%q}}}`, o.prefix))
}

const manyTimes = 30

func countUp(ctx context.Context, o *operator, e event) (err error) {
	for step := range manyTimes {
		err = errors.Join(err, o.annotate(ctx, e.Unstructured, "progress", strconv.Itoa(100+step)))
	}
	return err
}

func generateChild(ctx context.Context, o *operator, e event) error {
	child := o.child(e, "job")
	child.SetGenerateName(child.GetName() + "-")
	child.SetName("")
	return o.Create(ctx, child)
}

func postManyEvents(ctx context.Context, o *operator, e event) (err error) {
	for range manyTimes {
		err = errors.Join(err, postEvent(ctx, o, e))
	}
	return err
}
