package node

import (
	"context"
	"log"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/tools/cache"
	"k8s.io/client-go/util/workqueue"
)

const (
	workers = 8
	// A failed write is tried for ever, and soon, as the webhook that failed it may be back at any moment.
	firstRetry, slowestRetry = 10 * time.Millisecond, time.Second
)

// controller reconciles each object of one resource whenever it changes.
type controller[T runtime.Object] struct {
	resource string
	log      *log.Logger
	queue    workqueue.TypedRateLimitingInterface[string]
	informer cache.Controller
	objects  cache.Store
}

func newController[T runtime.Object](client cache.Getter, resource string, log *log.Logger) *controller[T] {
	backoff := workqueue.NewTypedItemExponentialFailureRateLimiter[string](firstRetry, slowestRetry)
	c := &controller[T]{resource: resource, log: log, queue: workqueue.NewTypedRateLimitingQueue(backoff)}
	enqueue := func(object any) { c.queue.Add(cache.MetaObjectToName(object.(metav1.Object)).String()) }
	var kind T
	c.objects, c.informer = cache.NewInformerWithOptions(cache.InformerOptions{
		ListerWatcher: cache.NewListWatchFromClient(client, resource, metav1.NamespaceAll, fields.Everything()),
		ObjectType:    kind,
		Handler:       cache.ResourceEventHandlerFuncs{AddFunc: enqueue, UpdateFunc: func(_, object any) { enqueue(object) }},
	})
	return c
}

// run returns when ctx ends. reconcile gets a copy of the object, which it may change.
func (c *controller[T]) run(ctx context.Context, reconcile func(context.Context, T) error) {
	defer c.queue.ShutDown()
	for range workers {
		go func() {
			for key, ended := c.queue.Get(); !ended; key, ended = c.queue.Get() {
				c.process(ctx, key, reconcile)
			}
		}()
	}
	c.informer.RunWithContext(ctx)
}

func (c *controller[T]) process(ctx context.Context, key string, reconcile func(context.Context, T) error) {
	defer c.queue.Done(key)
	object, exists, err := c.objects.GetByKey(key)
	if exists {
		err = reconcile(ctx, object.(T).DeepCopyObject().(T))
	}
	if err == nil || ctx.Err() != nil {
		c.queue.Forget(key)
		return
	}
	isStale := apierrors.IsConflict(err) || apierrors.IsNotFound(err)
	if !isStale {
		c.log.Printf("%s %s: %v", c.resource, key, err)
	}
	c.queue.AddRateLimited(key)
}
