// Package observer is the harness's own watch. It records every stored version
// of each resource that matters, and so the object before and after each write.
package observer

import (
	"context"
	"fmt"
	"strings"
	"sync"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/tools/cache"
	toolswatch "k8s.io/client-go/tools/watch"

	"github.com/handsoff-e2e/handsoff/internal/base/redact"
	"github.com/handsoff-e2e/handsoff/internal/cluster/kube"
	"github.com/handsoff-e2e/handsoff/internal/ledger"
	"github.com/handsoff-e2e/handsoff/internal/ledger/history"
	"github.com/handsoff-e2e/handsoff/internal/profile"
	"github.com/handsoff-e2e/handsoff/internal/record/generated"
	"github.com/handsoff-e2e/handsoff/internal/record/token"
)

// Config is what an Observer works with.
type Config struct {
	Client  *kube.Client
	Journal *history.Journal
	Profile *profile.Profile
	Tokens  *token.Source
	Secrets *redact.Secrets
	// Marker is nil where no sample has a Secret.
	Marker *redact.Marker
	// Generated may be nil.
	Generated *generated.Tracer
	// Shared keeps the content of what is not the run's own out of the ledger.
	Shared bool
}

// Observer follows resources until the context that it was made with ends.
type Observer struct {
	Config
	life context.Context

	// trackers maps each schema.GroupResource to its *tracker.
	trackers sync.Map

	mu     sync.Mutex
	latest map[ledger.Ref]snapshot
}

type tracker struct {
	mu sync.Mutex
	// settled says that the resource is followed, or can never be.
	settled bool
}

// Namespaces is followed from the start, since filters look at their labels.
var Namespaces = schema.GroupVersionResource{Version: "v1", Resource: "namespaces"}

// New returns an Observer that follows nothing yet.
func New(life context.Context, config Config) *Observer {
	return &Observer{Config: config, life: life, latest: map[ledger.Ref]snapshot{}}
}

// Track follows a resource. When it returns, the objects that exist are in the ledger.
func (o *Observer) Track(ctx context.Context, resource schema.GroupVersionResource) error {
	stored, _ := o.trackers.LoadOrStore(resource.GroupResource(), &tracker{})
	t := stored.(*tracker)
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.settled {
		return nil
	}
	from, err := o.list(ctx, resource)
	t.settled = err == nil || apierrors.IsMethodNotSupported(err)
	if err != nil {
		return fmt.Errorf("listing %s: %w", resource.GroupResource(), err)
	}
	go o.follow(resource, from)
	return nil
}

// TrackIfWatched follows a resource that one of the profile's watches covers, and reports whether it does.
func (o *Observer) TrackIfWatched(ctx context.Context, listed schema.GroupResource) bool {
	for _, watch := range o.Profile.Watches {
		if watch.Kind.Group != listed.Group {
			continue
		}
		if resource, _, err := o.Client.Locate(watch.Kind); err == nil && resource.GroupResource() == listed {
			return o.Track(ctx, resource) == nil
		}
	}
	return false
}

// BeforeWrite follows a write's target and its owners. A resource that cannot be
// listed is judged by its requests alone.
func (o *Observer) BeforeWrite(resource schema.GroupVersionResource, target ledger.Ref, owners []metav1.OwnerReference) {
	if target.IsEvent() {
		return
	}
	_ = o.Track(o.life, resource)
	o.TrackOwners(target, owners)
}

// TrackOwners follows the resources of an object's owners, and of theirs. owners adds to those that it is known to have.
func (o *Observer) TrackOwners(target ledger.Ref, owners []metav1.OwnerReference) {
	seen := map[ledger.Ref]bool{}
	for owners = append(owners, o.snapshotOf(target).owners...); len(owners) > 0; owners = owners[1:] {
		resource, namespaced, err := o.Client.Locate(schema.FromAPIVersionAndKind(owners[0].APIVersion, owners[0].Kind))
		ref := ledger.Ref{Group: resource.Group, Resource: resource.Resource, Name: owners[0].Name}
		if namespaced {
			ref.Namespace = target.Namespace
		}
		if err == nil && !seen[ref] && o.Track(o.life, resource) == nil {
			seen[ref], owners = true, append(owners, o.snapshotOf(ref).owners...)
		}
	}
}

// CatchUp returns once the ledger shows an object at least as new as the API server now has it.
func (o *Observer) CatchUp(ctx context.Context, resource schema.GroupVersionResource, ref ledger.Ref) {
	stored, err := o.Client.Dynamic.Resource(resource).Namespace(ref.Namespace).Get(ctx, ref.Name, metav1.GetOptions{})
	if err == nil {
		o.Reaches(ctx, ref.GroupResource(), stored.GetResourceVersion())
	}
}

// Reaches waits for the watch of a tracked resource to get to a resourceVersion, and reports whether it did before ctx ended.
func (o *Observer) Reaches(ctx context.Context, resource schema.GroupResource, resourceVersion string) bool {
	return o.Journal.Await(ctx, func(h *history.History, _ time.Duration) string {
		if known := h.Resource(resource); known.Kind != "" && known.Observed < kube.Revision(resourceVersion) {
			return "the harness's own watch is behind"
		}
		return ""
	}) == ""
}

// Foreign reports whether an object's content must stay out of the ledger.
func (o *Observer) Foreign(ref ledger.Ref) bool {
	return o.Shared && len(o.Tokens.Find(nil, []byte(ref.Path()))) == 0
}

func (o *Observer) list(ctx context.Context, resource schema.GroupVersionResource) (resourceVersion string, err error) {
	list, err := o.Client.Dynamic.Resource(resource).List(ctx, metav1.ListOptions{})
	if err != nil {
		return "", err
	}
	known := history.Read(o.Journal, func(h *history.History) history.Resource { return h.Resource(resource.GroupResource()) })
	if known.Kind == "" {
		o.recordList(resource, list)
	} else {
		o.replay(resource, known.Observed, list)
	}
	o.Journal.Record(ledger.Entry{Tracked: &ledger.Tracked{
		Resource: ledger.Ref{Group: resource.Group, Resource: resource.Resource},
		Kind:     strings.TrimSuffix(list.GetKind(), "List"), ResourceVersion: kube.Revision(list.GetResourceVersion()),
	}})
	return list.GetResourceVersion(), nil
}

func (o *Observer) recordList(resource schema.GroupVersionResource, list *unstructured.UnstructuredList) {
	for i := range list.Items {
		o.record(resource, &list.Items[i], false)
	}
	for _, gone := range o.missingFrom(resource, list) {
		gone.SetResourceVersion(list.GetResourceVersion())
		o.record(resource, gone, true)
	}
}

// relistPause is the least time between two lists of one resource.
const relistPause = time.Second

// follow uses no informer, which would merge versions and keep every object decoded.
func (o *Observer) follow(resource schema.GroupVersionResource, from string) {
	source := &cache.ListWatch{WatchFuncWithContext: o.Client.Dynamic.Resource(resource).Watch}
	for {
		began := time.Now()
		if watcher, err := toolswatch.NewRetryWatcherWithContext(o.life, from, source); err == nil {
			for event := range watcher.ResultChan() {
				if object, ok := event.Object.(*unstructured.Unstructured); ok && event.Type != watch.Error {
					o.record(resource, object, event.Type == watch.Deleted)
				}
			}
		}
		select {
		case <-o.life.Done():
			return
		case <-time.After(relistPause - time.Since(began)):
			from = o.relist(resource)
		}
	}
}

// relist returns where the next watch starts, or "" if the list failed.
func (o *Observer) relist(resource schema.GroupVersionResource) string {
	broke := o.Journal.Seq()
	lastSeen := history.Read(o.Journal, func(h *history.History) uint64 { return h.Resource(resource.GroupResource()).Observed })
	from, err := o.list(o.life, resource)
	if err == nil {
		o.recordGap(resource.GroupResource(), broke, lastSeen)
	}
	return from
}

// Stored returns an object as it was last seen, or nil.
func (o *Observer) Stored(ref ledger.Ref) *unstructured.Unstructured {
	if known := o.snapshotOf(ref); known.uid != "" {
		return known.object()
	}
	return nil
}

func (o *Observer) snapshotOf(ref ledger.Ref) snapshot {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.latest[ref]
}

func (o *Observer) missingFrom(resource schema.GroupVersionResource, list *unstructured.UnstructuredList) []*unstructured.Unstructured {
	present := map[ledger.Ref]bool{}
	for i := range list.Items {
		present[kube.Ref(resource, &list.Items[i])] = true
	}
	o.mu.Lock()
	defer o.mu.Unlock()
	var missing []*unstructured.Unstructured
	for ref, known := range o.latest {
		if ref.GroupResource() == resource.GroupResource() && !present[ref] {
			missing = append(missing, known.object())
		}
	}
	return missing
}
