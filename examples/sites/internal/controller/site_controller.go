// Package controller serves each Site that has the label sites.example/managed=true.
package controller

import (
	"context"
	"fmt"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	autoscalingv2 "k8s.io/api/autoscaling/v2"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"
	"sigs.k8s.io/controller-runtime/pkg/handler"

	sitesv1 "github.com/handsoff-e2e/handsoff/examples/sites/api/v1"
)

const (
	managedLabel = "sites.example/managed"
	// finalizer is for the route, which is in another namespace and so cannot have the Site as its owner.
	finalizer   = "sites.example/route"
	secretIndex = "spec.secretName"
)

// SiteReconciler keeps a Site's children.
type SiteReconciler struct {
	client.Client
	// APIReader bypasses the cache.
	APIReader client.Reader
}

// SetupWithManager has a change to a Site, a child or the Secret start a reconcile.
func (r *SiteReconciler) SetupWithManager(ctx context.Context, manager ctrl.Manager) error {
	secretOf := func(site client.Object) []string { return []string{site.(*sitesv1.Site).Spec.SecretName} }
	if err := manager.GetFieldIndexer().IndexField(ctx, &sitesv1.Site{}, secretIndex, secretOf); err != nil {
		return err
	}
	return ctrl.NewControllerManagedBy(manager).
		For(&sitesv1.Site{}).
		Owns(&corev1.ConfigMap{}).
		Owns(&corev1.Service{}).
		Owns(&appsv1.Deployment{}).
		Owns(&autoscalingv2.HorizontalPodAutoscaler{}).
		Watches(&corev1.Secret{}, handler.EnqueueRequestsFromMapFunc(r.sitesThatUse)).
		Watches(&corev1.ConfigMap{}, handler.EnqueueRequestsFromMapFunc(siteOfRoute)).
		Complete(r)
}

// siteOfRoute does what Owns cannot do for a child in another namespace.
func siteOfRoute(_ context.Context, route client.Object) []ctrl.Request {
	dot := strings.LastIndexByte(route.GetName(), '.')
	if route.GetNamespace() != routesNamespace || dot < 0 {
		return nil
	}
	return []ctrl.Request{{NamespacedName: client.ObjectKey{Name: route.GetName()[:dot], Namespace: route.GetName()[dot+1:]}}}
}

func (r *SiteReconciler) sitesThatUse(ctx context.Context, secret client.Object) (requests []ctrl.Request) {
	var sites sitesv1.SiteList
	err := r.List(ctx, &sites, client.InNamespace(secret.GetNamespace()), client.MatchingFields{secretIndex: secret.GetName()})
	if err != nil {
		ctrl.LoggerFrom(ctx).Error(err, "listing the Sites of a Secret")
	}
	for _, site := range sites.Items {
		requests = append(requests, ctrl.Request{NamespacedName: client.ObjectKeyFromObject(&site)})
	}
	return requests
}

// Reconcile implements reconcile.Reconciler.
func (r *SiteReconciler) Reconcile(ctx context.Context, request ctrl.Request) (ctrl.Result, error) {
	site := &sitesv1.Site{}
	if err := r.Get(ctx, request.NamespacedName, site); err != nil {
		return ctrl.Result{}, client.IgnoreNotFound(err)
	}
	if site.DeletionTimestamp != nil {
		return ctrl.Result{}, r.release(ctx, site)
	}
	if err := r.patchFinalizer(ctx, site, controllerutil.AddFinalizer); err != nil {
		return ctrl.Result{}, err
	}
	if site.Labels[managedLabel] != "true" {
		return ctrl.Result{}, nil
	}
	return ctrl.Result{}, r.serve(ctx, site)
}

func (r *SiteReconciler) serve(ctx context.Context, site *sitesv1.Site) error {
	var secret corev1.Secret
	err := r.Get(ctx, client.ObjectKey{Namespace: site.Namespace, Name: site.Spec.SecretName}, &secret)
	if apierrors.IsNotFound(err) {
		return r.setReady(ctx, site, metav1.ConditionFalse, "SecretMissing")
	}
	if err != nil {
		return err
	}

	for _, wanted := range childrenOf(site, &secret) {
		if err := r.ensure(ctx, site, wanted); err != nil {
			return err
		}
	}

	var deployment appsv1.Deployment
	if err := r.Get(ctx, client.ObjectKeyFromObject(site), &deployment); client.IgnoreNotFound(err) != nil {
		return err
	}
	if deployment.Status.ReadyReplicas == 0 {
		return r.setReady(ctx, site, metav1.ConditionFalse, "NoPodIsReady")
	}
	return r.setReady(ctx, site, metav1.ConditionTrue, "Serving")
}

// ensure applies a child, unless the stored one has all its fields already, or is someone else's.
func (r *SiteReconciler) ensure(ctx context.Context, site *sitesv1.Site, wanted child) error {
	stored, err := r.lookUp(ctx, wanted)
	switch {
	case apierrors.IsNotFound(err):
	case err != nil:
		return err
	case !belongsTo(site, stored):
		return fmt.Errorf("%s %s is someone else's", *wanted.GetKind(), stored.GetName())
	case isUpToDate(stored, wanted):
		return nil
	}
	return r.Apply(ctx, wanted, client.FieldOwner("sites"), client.ForceOwnership)
}

// release deletes the children, and then the finalizer that says that there are some.
func (r *SiteReconciler) release(ctx context.Context, site *sitesv1.Site) error {
	if !controllerutil.ContainsFinalizer(site, finalizer) {
		return nil
	}
	for _, unwanted := range childrenOf(site, &corev1.Secret{}) {
		stored, err := r.lookUp(ctx, unwanted)
		if err == nil && belongsTo(site, stored) {
			err = r.Delete(ctx, stored, client.Preconditions{UID: new(stored.GetUID())})
		}
		if client.IgnoreNotFound(err) != nil {
			return err
		}
	}
	return client.IgnoreNotFound(r.patchFinalizer(ctx, site, controllerutil.RemoveFinalizer))
}

// lookUp asks the API server before it takes a name for free, as the cache may not know a new object yet.
func (r *SiteReconciler) lookUp(ctx context.Context, c child) (client.Object, error) {
	empty, err := r.Scheme().New(schema.FromAPIVersionAndKind(*c.GetAPIVersion(), *c.GetKind()))
	if err != nil {
		return nil, err
	}
	key, stored := client.ObjectKey{Namespace: *c.GetNamespace(), Name: *c.GetName()}, empty.(client.Object)
	err = r.Get(ctx, key, stored)
	if apierrors.IsNotFound(err) {
		err = r.APIReader.Get(ctx, key, stored)
	}
	return stored, err
}

func (r *SiteReconciler) patchFinalizer(ctx context.Context, site *sitesv1.Site, change func(client.Object, string) bool) error {
	patch := lockedPatch(site)
	if !change(site, finalizer) {
		return nil
	}
	return r.Patch(ctx, site, patch)
}

func (r *SiteReconciler) setReady(ctx context.Context, site *sitesv1.Site, status metav1.ConditionStatus, reason string) error {
	patch := lockedPatch(site)
	ready := metav1.Condition{Type: "Ready", Status: status, Reason: reason, ObservedGeneration: site.Generation}
	if !meta.SetStatusCondition(&site.Status.Conditions, ready) {
		return nil
	}
	return r.Status().Patch(ctx, site, patch)
}

// lockedPatch is for lists. A merge patch replaces a list whole, and with it what another writer has just added.
func lockedPatch(site *sitesv1.Site) client.Patch {
	return client.MergeFromWithOptions(site.DeepCopy(), client.MergeFromWithOptimisticLock{})
}
