package inventory

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"path"
	"slices"
	"strconv"
	"time"

	"golang.org/x/sync/errgroup"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/metadata"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/handsoff-e2e/handsoff/internal/cluster/kube"
	"github.com/handsoff-e2e/handsoff/internal/ledger"
)

const (
	parallelism = 8
	// creationWindow is the longest that the API server can take from an intent to the object.
	creationWindow = 2 * time.Minute
	// removalTimeout outlasts conflicts, and a webhook that the API server has not yet forgotten.
	removalTimeout = 20 * time.Second
)

// The waves of a sweep. Each is over before the next begins.
const (
	// hooks would block the rest, now that nothing answers them.
	hooks = iota
	objects
	// definitions go last, as their objects cannot be reached without them.
	definitions
	waves
)

func (t Target) wave() int {
	switch t.Resource.Group {
	case "admissionregistration.k8s.io", "apiregistration.k8s.io":
		return hooks
	case "apiextensions.k8s.io":
		return definitions
	}
	return objects
}

// Sweep deletes what is listed, and then the list. It does not wait for a namespace to be emptied.
func (i *Inventory) Sweep(ctx context.Context) error {
	if i == nil {
		return nil
	}
	entries, err := i.read(ctx)
	if err != nil {
		return err
	}
	s := sweep{client: i.client.Metadata, managers: []string{kube.Manager}}
	for _, each := range entries {
		if each.Manager != "" {
			s.managers = append(s.managers, each.Manager)
		}
	}

	var failure error
	for wave := range waves {
		var group errgroup.Group
		group.SetLimit(parallelism)
		for _, each := range entries {
			if each.Resource.Resource != "" && each.wave() == wave {
				group.Go(func() error { return s.remove(ctx, each) })
			}
		}
		failure = cmp.Or(failure, group.Wait())
	}
	if failure != nil {
		return failure
	}
	err = i.client.Typed.CoreV1().Namespaces().Delete(ctx, i.home, metav1.DeleteOptions{})
	if apierrors.IsConflict(err) {
		return nil
	}
	return client.IgnoreNotFound(err)
}

type sweep struct {
	client   metadata.Interface
	managers []string
}

func (s sweep) remove(ctx context.Context, each entry) error {
	collection := s.client.Resource(each.Resource).Namespace(each.Namespace)
	err := kube.Eventually(ctx, removalTimeout, func(ctx context.Context) error {
		if each.Name == "" {
			return client.IgnoreNotFound(s.releaseAll(ctx, collection))
		}
		return client.IgnoreNotFound(s.delete(ctx, collection, each))
	})
	if err != nil {
		return fmt.Errorf("removing %s %s: %w", each.Resource.GroupResource(), path.Join(each.Namespace, each.Name), err)
	}
	return nil
}

func (s sweep) delete(ctx context.Context, collection metadata.ResourceInterface, each entry) error {
	object, err := collection.Get(ctx, each.Name, metav1.GetOptions{})
	if err != nil || !each.Derived && !each.is(object) {
		return err
	}
	if err := s.release(ctx, collection, object); err != nil || each.Derived || object.DeletionTimestamp != nil {
		return err
	}
	return collection.Delete(ctx, each.Name, metav1.DeleteOptions{
		Preconditions: &metav1.Preconditions{UID: &object.UID}, PropagationPolicy: new(metav1.DeletePropagationBackground),
	})
}

// is tells the run's object from another's of the same name.
func (e entry) is(object *metav1.PartialObjectMetadata) bool {
	if e.UID != "" {
		return e.UID == object.UID
	}
	age := object.CreationTimestamp.Sub(e.listed)
	return age >= 0 && age <= creationWindow
}

// releaseAll lets a namespace be emptied.
func (s sweep) releaseAll(ctx context.Context, collection metadata.ResourceInterface) error {
	list, err := collection.List(ctx, metav1.ListOptions{})
	if apierrors.IsMethodNotSupported(err) {
		return nil
	} else if err != nil {
		return err
	}
	for _, object := range list.Items {
		if err := client.IgnoreNotFound(s.release(ctx, collection, &object)); err != nil {
			return err
		}
	}
	return nil
}

// release removes the finalizers that no one is left to act on. Another controller's stay: it may have a load balancer to free.
func (s sweep) release(ctx context.Context, collection metadata.ResourceInterface, object *metav1.PartialObjectMetadata) error {
	kept := slices.DeleteFunc(slices.Clone(object.Finalizers), func(finalizer string) bool {
		// For the built-in ones, managedFields may credit no one.
		return !ledger.IsBuiltInFinalizer(finalizer) && !slices.ContainsFunc(object.ManagedFields, func(fields metav1.ManagedFieldsEntry) bool {
			return !slices.Contains(s.managers, fields.Manager) && holds(fields, finalizer)
		})
	})
	if len(kept) == len(object.Finalizers) {
		return nil
	}
	finalizers, _ := json.Marshal(kept) // They are strings.
	patch := fmt.Appendf(nil, `{"metadata": {"resourceVersion": %q, "finalizers": %s}}`, object.ResourceVersion, finalizers)
	_, err := collection.Patch(ctx, object.Name, types.MergePatchType, patch, metav1.PatchOptions{})
	return err
}

// holds looks for the key by which managedFields names an item of a set.
func holds(fields metav1.ManagedFieldsEntry, finalizer string) bool {
	return fields.FieldsV1 != nil && bytes.Contains(fields.FieldsV1.GetRawBytes(), strconv.AppendQuote(nil, "v:"+strconv.Quote(finalizer)))
}
