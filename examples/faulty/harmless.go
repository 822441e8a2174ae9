package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	authenticationv1 "k8s.io/api/authentication/v1"
	authorizationv1 "k8s.io/api/authorization/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// harmless are habits that look like faults, and must never be taken for one.
var harmless = map[string]trait{
	"gathers-inputs":      {matched: gatherInput},
	"reviews":             {matched: on(created, askForReviews)},
	"dry-runs":            {excluded: on(created, dryRun)},
	"conflicts":           {matched: on(created, conflictOnce)},
	"posts-events":        {excluded: on(created, postEvent)},
	"child":               {matched: keepChild},
	"remote-child":        {matched: keepRemoteChild},
	"restarts-workload":   {matched: when(func(e event) bool { return e.contentChanged }, restartWorkload), unstamped: true},
	"server-filter":       {start: filterOnServer},
	"tidies-up":           {matched: keepChild, excluded: when(exists, tidyUp)},
	"capped-history":      {matched: onInput(keepHistory(10))},
	"long-history":        {matched: onInput(keepHistory(100))},
	"tidies-late":         {matched: onInput(replaceChildLate)},
	"own-lock":            {start: renewOwnLock},
	"runs-workload":       {matched: onceReady(noteReady)},
	"runs-pod":            {matched: keepPod},
	"counter":             {matched: onInput(count)},
	"small-snapshot":      {matched: when(isSmall, snapshotInput)},
	"rejects-large-input": {matched: when(isSmall, stamp), unstamped: true},
	"copies-secrets":      {matched: copySecret},
	"heartbeat":           {start: beat, matched: on(created, moveHeartbeat)},
	"applies-at-start":    {start: applyAtStart},
	"ignores-metadata":    {matched: onInput(stamp), unstamped: true},
	"careful-webhook":     {start: admitter(markMatches).serveInPod},
	"dials-by-name":       {start: dialByName},
	"backs-off":           {start: func(_ context.Context, o *operator) error { o.relistPause = 15 * time.Second; return nil }},
	"finalizer":           {matched: keepFinalizer, excluded: when(exists, dropFinalizer), leaving: dropFinalizer},
	"writes-every-pass":   {matched: when(isSmall, patchAndPost)},
	"works-in-stages":     {matched: advance},
	"replaces-child":      {matched: replaceChild},
	"slow-start":          {start: func(context.Context, *operator) error { time.Sleep(3 * time.Second); return nil }},
	"slow":                {matched: dawdle, excluded: dawdle},
}

// dialByName ignores the variables that say where the API server is, as some clients in a pod do.
func dialByName(_ context.Context, o *operator) error {
	o.config.Host = "https://kubernetes.default.svc"
	return o.connect(o.config)
}

func isSmall(e event) bool { return len(content(e.Unstructured)) < 1000 }

func askForReviews(ctx context.Context, o *operator, e event) error {
	return errors.Join(
		o.Create(ctx, &authenticationv1.TokenReview{Spec: authenticationv1.TokenReviewSpec{Token: o.config.BearerToken}}),
		o.Create(ctx, &authorizationv1.SelfSubjectAccessReview{Spec: authorizationv1.SelfSubjectAccessReviewSpec{
			ResourceAttributes: &authorizationv1.ResourceAttributes{Verb: "patch", Resource: "configmaps", Name: e.GetName()},
		}}))
}

func dryRun(ctx context.Context, o *operator, e event) error {
	return errors.Join(
		o.Patch(ctx, e.DeepCopy(), mergePatch(`{"metadata":{"labels":{"tried":"true"}}}`), client.DryRunAll),
		o.Delete(ctx, e.DeepCopy(), client.DryRunAll))
}

func conflictOnce(ctx context.Context, o *operator, e event) error {
	stale := e.DeepCopy()
	if err := stamp(ctx, o, e); err != nil {
		return err
	}
	return o.Update(ctx, stale)
}

func postEvent(ctx context.Context, o *operator, e event) error { return post(ctx, o, e, "") }

// patchAndPost writes for every event, and so stops when those do.
func patchAndPost(ctx context.Context, o *operator, e event) error {
	return errors.Join(patchNothing(ctx, o, e), postEvent(ctx, o, e))
}

// advance takes a new object through its stages on a timer.
func advance(ctx context.Context, o *operator, e event) error {
	stages := []string{"", "Pending", "Creating", "Ready"}
	at := slices.Index(stages, o.annotation(e.Unstructured, "stage"))
	if at == len(stages)-1 {
		return nil
	}
	if o.requeue(e, 300*time.Millisecond); e.kind != requeued {
		return nil
	}
	return o.annotate(ctx, e.Unstructured, "stage", stages[at+1])
}

// replaceChild deletes and creates, as one must for a child that is immutable.
func replaceChild(ctx context.Context, o *operator, e event) error {
	child := o.child(e, "frozen")
	switch o.stored(ctx, child, "hash") {
	case hash(e.Unstructured):
		return nil
	case "":
	default:
		if err := o.Delete(ctx, child.DeepCopy()); client.IgnoreNotFound(err) != nil {
			return err
		}
	}
	child.Object["data"] = map[string]any{"hash": hash(e.Unstructured)}
	return o.Create(ctx, child)
}

func post(ctx context.Context, o *operator, e event, message string) error {
	return o.Create(ctx, &corev1.Event{
		ObjectMeta:     metav1.ObjectMeta{Namespace: e.GetNamespace(), GenerateName: "seen-"},
		InvolvedObject: corev1.ObjectReference{APIVersion: e.GetAPIVersion(), Kind: e.GetKind(), Namespace: e.GetNamespace(), Name: e.GetName()},
		Reason:         "Seen", Message: message,
	})
}

func keepChild(ctx context.Context, o *operator, e event) error {
	return o.store(ctx, o.child(e, "summary"), map[string]any{"hash": hash(e.Unstructured)})
}

func (o *operator) remoteChild(e event) *unstructured.Unstructured {
	child := o.child(e, e.GetNamespace()+"-mirror")
	child.SetNamespace("default")
	child.SetOwnerReferences(nil)
	return child
}

func keepRemoteChild(ctx context.Context, o *operator, e event) error {
	return o.store(ctx, o.remoteChild(e), map[string]any{"hash": hash(e.Unstructured)})
}

func restartWorkload(ctx context.Context, o *operator, e event) error {
	return o.Patch(ctx, newObject("apps/v1", "Deployment", e.GetNamespace(), e.GetName()),
		mergePatch(`{"spec":{"template":{"metadata":{"annotations":{"%s/hash":%q}}}}}`, o.prefix, hash(e.Unstructured)))
}

func filterOnServer(_ context.Context, o *operator) error {
	if o.watchLabels = labels.FormatLabels(o.filter.labels); len(o.filter.labels) == 0 {
		o.watchLabels = ""
	}
	if !strings.Contains(o.filter.namespace, "*") {
		o.watchNamespace = o.filter.namespace
	}
	return nil
}

// tidyUp waits for a further event before it removes the child, as an operator that requeues may.
func tidyUp(ctx context.Context, o *operator, e event) error {
	if o.annotation(e.Unstructured, "hash") == "" {
		return nil
	}
	if _, noticed := o.memory.LoadOrStore(e.GetUID(), true); !noticed {
		return nil
	}
	return errors.Join(client.IgnoreNotFound(o.Delete(ctx, o.child(e, "summary"))), o.annotate(ctx, e.Unstructured, "hash", ""))
}

func keepHistory(length int) hook {
	return func(ctx context.Context, o *operator, e event) error {
		// Unpadded, a resourceVersion that gains a digit would grow a full history for another round of entries.
		entry := fmt.Sprintf("%s@%07s", hash(e.Unstructured), e.GetResourceVersion())
		entries := append(strings.Fields(o.annotation(e.Unstructured, "history")), entry)
		return o.annotate(ctx, e.Unstructured, "history", strings.Join(entries[max(0, len(entries)-length):], " "))
	}
}

// replaceChildLate keeps the child for the last content a while, as one does for a server that must drain.
func replaceChildLate(ctx context.Context, o *operator, e event) error {
	if last := o.annotation(e.Unstructured, "hash"); last != "" && last != hash(e.Unstructured) {
		old := o.child(e, last)
		time.AfterFunc(8*time.Second, func() { _ = o.Delete(ctx, old) }) // It may be gone with its owner.
	}
	return makeChildPerContent(ctx, o, e)
}

// renewOwnLock holds a leader lock in the way of a library other than client-go.
func renewOwnLock(ctx context.Context, o *operator) error {
	go func() {
		for now := range time.Tick(700 * time.Millisecond) {
			record := fmt.Sprintf(`{"holder": %q, "renewed": %q}`, o.prefix, now.Format(time.RFC3339Nano))
			_ = o.store(ctx, o.sharedMap("lock"), map[string]any{"leader": record}) // The next tick tries again.
		}
	}()
	return nil
}

// count starts so that its extra digit comes in the last third of 30 edits.
func count(ctx context.Context, o *operator, e event) error {
	previous, _ := strconv.Atoi(o.annotation(e.Unstructured, "count"))
	return o.annotate(ctx, e.Unstructured, "count", strconv.Itoa(max(previous, 74)+1))
}

func copySecret(ctx context.Context, o *operator, e event) error {
	replica := o.child(e, "replica")
	replica.SetKind("Secret")
	return o.store(ctx, replica, e.Object["data"])
}

// heart holds the one object that has a heartbeat.
var heart struct {
	sync.Mutex
	object *unstructured.Unstructured
}

// moveHeartbeat gives the heartbeat to the newest match.
func moveHeartbeat(_ context.Context, _ *operator, e event) error {
	heart.Lock()
	defer heart.Unlock()
	heart.object = e.DeepCopy()
	return nil
}

// beat is faster than anything that could count as calm.
func beat(ctx context.Context, o *operator) error {
	go func() {
		for now := range time.Tick(60 * time.Millisecond) {
			heart.Lock()
			if heart.object != nil && apierrors.IsNotFound(o.annotate(ctx, heart.object, "alive", now.Format(time.RFC3339Nano))) {
				heart.object = nil
			}
			heart.Unlock()
		}
	}()
	return nil
}

// applyAtStart changes nothing after a restart, with a body that would be too large for a patch.
func applyAtStart(ctx context.Context, o *operator) error {
	bundle := newObject("v1", "ConfigMap", "default", o.prefix+"-bundle")
	bundle.SetLabels(map[string]string{madeByLabel: o.prefix})
	bundle.Object["data"] = map[string]any{"bundle": strings.Repeat("b", manyBytes/4)}
	return o.Apply(ctx, client.ApplyConfigurationFromUnstructured(bundle), client.FieldOwner(o.prefix))
}

// dawdle takes half a second for each input, on the one worker that there is.
func dawdle(_ context.Context, _ *operator, e event) error {
	if e.kind != updated && e.kind != requeued || e.contentChanged {
		time.Sleep(500 * time.Millisecond)
	}
	return nil
}
