package main

import (
	"context"
	"errors"
	"log"
	"slices"
	"sync"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/dynamic/dynamicinformer"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/cache"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// trait changes how the operator behaves. Every hook is optional.
type trait struct {
	// start runs before anything is watched.
	start func(context.Context, *operator) error
	// matched and excluded are called for each event, by the side of the filter that its object is on.
	matched, excluded hook
	// leaving is called instead for a match that is being deleted, or is gone.
	leaving hook
	// unstamped says that the usual stamp is not written.
	unstamped bool
}

type hook func(context.Context, *operator, event) error

type eventKind int

const (
	listed eventKind = iota
	created
	updated
	deleted
	requeued
)

type event struct {
	kind eventKind
	*unstructured.Unstructured
	// contentChanged is false for an update that touched only metadata or status.
	contentChanged bool
	// failures counts the tries before this one.
	failures int
}

type operator struct {
	client.Client
	config    *rest.Config
	resources []string
	prefix    string
	filter    filter
	traits    []trait

	// watchNamespace and watchLabels have the API server do the filtering.
	watchNamespace, watchLabels string
	// relistPause comes before each list but the first, as client-go's back-off does after several failed watches.
	relistPause time.Duration
	// trustsEvents spares it a read for each excluded object.
	trustsEvents bool
	// memory is for the traits that need some.
	memory sync.Map

	queue workqueue.TypedInterface[*event]
	// timers holds the uid of each object that is waiting to be handled again.
	timers sync.Map
}

func (o *operator) connect(config *rest.Config) (err error) {
	o.config = config
	o.Client, err = client.New(config, client.Options{})
	return err
}

// run handles events one at a time, in the order of their arrival.
func (o *operator) run(ctx context.Context) error {
	queue := workqueue.NewTyped[*event]()
	o.queue = queue
	for _, each := range o.traits {
		if each.start != nil {
			if err := each.start(ctx, o); err != nil {
				return err
			}
		}
	}
	context.AfterFunc(ctx, queue.ShutDown)
	for _, resource := range o.resources {
		if err := o.watch(ctx, resource, queue.Add); err != nil {
			return err
		}
	}
	for next, closed := queue.Get(); !closed && ctx.Err() == nil; next, closed = queue.Get() {
		if err := o.handle(ctx, *next); err != nil {
			log.Printf("%s/%s: %.200v", next.GetNamespace(), next.GetName(), err)
			next.failures++
			o.requeue(*next, 25*time.Millisecond<<next.failures)
		}
		queue.Done(next)
	}
	return nil
}

func (o *operator) requeue(e event, pause time.Duration) {
	if _, waiting := o.timers.LoadOrStore(e.GetUID(), true); !waiting {
		again := &event{kind: requeued, Unstructured: e.DeepCopy(), failures: e.failures}
		time.AfterFunc(pause, func() {
			o.timers.Delete(again.GetUID())
			o.queue.Add(again)
		})
	}
}

func (o *operator) watch(ctx context.Context, name string, deliver func(*event)) error {
	resource, _ := schema.ParseResourceArg(name)
	if resource == nil {
		return errors.New("write a resource like pods.v1. or ingresses.v1.networking.k8s.io")
	}
	informer := dynamicinformer.NewFilteredDynamicInformer(dynamic.NewForConfigOrDie(o.config), *resource, o.watchNamespace, 0, nil, o.beforeListOrWatch).Informer()
	send := func(kind eventKind, before, after any) {
		old, _ := before.(*unstructured.Unstructured)
		if object, ok := after.(*unstructured.Unstructured); ok {
			deliver(&event{kind: kind, Unstructured: object.DeepCopy(), contentChanged: old != nil && content(old) != content(object)})
		}
	}
	_, err := informer.AddEventHandler(cache.ResourceEventHandlerDetailedFuncs{
		AddFunc: func(object any, inFirstList bool) {
			if inFirstList {
				send(listed, nil, object)
			} else {
				send(created, nil, object)
			}
		},
		UpdateFunc: func(before, after any) { send(updated, before, after) },
		DeleteFunc: func(object any) { send(deleted, nil, object) },
	})
	go informer.RunWithContext(ctx)
	return err
}

func (o *operator) beforeListOrWatch(options *metav1.ListOptions) {
	options.LabelSelector = o.watchLabels
	if relists := options.SendInitialEvents != nil && options.ResourceVersion != ""; relists {
		time.Sleep(o.relistPause)
	}
}

func (o *operator) handle(ctx context.Context, e event) error {
	// An old event is handled with the object as it is now, as a controller's cache would have it.
	if e.kind != deleted && (!o.trustsEvents || o.filter.matches(ctx, o, e.Unstructured)) {
		if err := o.Get(ctx, client.ObjectKeyFromObject(e), e.Unstructured); err != nil {
			return client.IgnoreNotFound(err)
		}
	}
	matched := o.filter.matches(ctx, o, e.Unstructured)
	if e.GetLabels()[madeByLabel] != "" {
		return nil
	}
	leaving := matched && (e.kind == deleted || e.GetDeletionTimestamp() != nil)
	var failures []error
	for _, each := range o.traits {
		act := each.excluded
		if leaving {
			act = each.leaving
		} else if matched {
			act = each.matched
		}
		if act != nil {
			failures = append(failures, act(ctx, o, e))
		}
	}
	if matched && !leaving && !slices.ContainsFunc(o.traits, func(t trait) bool { return t.unstamped }) {
		failures = append(failures, stamp(ctx, o, e))
	}
	return errors.Join(failures...)
}
