package main

import (
	"context"
	"crypto/sha256"
	"fmt"
	"strconv"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/validation"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"
)

const (
	managedLabel   = "demo/managed"
	hashAnnotation = "demo/hash"
)

type stamper struct {
	client.Client
}

func (s *stamper) register(manager ctrl.Manager) error {
	return ctrl.NewControllerManagedBy(manager).For(&corev1.ConfigMap{}).Owns(&corev1.ConfigMap{}).Complete(s)
}

func (s *stamper) Reconcile(ctx context.Context, request ctrl.Request) (ctrl.Result, error) {
	var source corev1.ConfigMap
	if err := s.Get(ctx, request.NamespacedName, &source); err != nil {
		return ctrl.Result{}, client.IgnoreNotFound(err)
	}
	// The filter belongs here. A predicate on For would not see the requests that a child's events cause.
	switch {
	case source.DeletionTimestamp != nil:
		return ctrl.Result{}, nil
	case source.Labels[managedLabel] == "true":
		return ctrl.Result{}, s.stamp(ctx, &source)
	case metav1.HasAnnotation(source.ObjectMeta, hashAnnotation):
		return ctrl.Result{}, s.unstamp(ctx, &source)
	}
	return ctrl.Result{}, nil
}

// stamp stores a hash, never a snapshot, so that its size does not depend on the input.
func (s *stamper) stamp(ctx context.Context, source *corev1.ConfigMap) error {
	hash := fmt.Sprintf("%.8x", sha256.Sum256(fmt.Append(nil, source.Data)))
	if source.Annotations[hashAnnotation] != hash {
		patch := client.MergeFrom(source.DeepCopy())
		metav1.SetMetaDataAnnotation(&source.ObjectMeta, hashAnnotation, hash)
		if err := s.Patch(ctx, source, patch); err != nil {
			return client.IgnoreNotFound(err)
		}
	}

	summary := summaryOf(source)
	_, err := controllerutil.CreateOrPatch(ctx, s.Client, summary, func() error {
		if summary.UID != "" && !metav1.IsControlledBy(summary, source) {
			return fmt.Errorf("the name %s is in use", summary.Name)
		}
		summary.Data = map[string]string{"hash": hash, "keys": strconv.Itoa(len(source.Data))}
		return controllerutil.SetControllerReference(source, summary, s.Scheme())
	})
	// The cache may not have shown the last creation yet. Its event brings another pass.
	return client.IgnoreAlreadyExists(err)
}

// unstamp removes the annotation last, since that is how it knows that there is something to remove.
func (s *stamper) unstamp(ctx context.Context, source *corev1.ConfigMap) error {
	summary := summaryOf(source)
	err := s.Get(ctx, client.ObjectKeyFromObject(summary), summary)
	if err == nil && metav1.IsControlledBy(summary, source) {
		err = s.Delete(ctx, summary, client.Preconditions{UID: &summary.UID})
	}
	if client.IgnoreNotFound(err) != nil {
		return err
	}
	// A computed patch would drop the whole map with its last key, and with it what another writer has just added.
	patch := fmt.Appendf(nil, `{"metadata":{"annotations":{%q:null}}}`, hashAnnotation)
	return client.IgnoreNotFound(s.Patch(ctx, source, client.RawPatch(types.MergePatchType, patch)))
}

func summaryOf(source *corev1.ConfigMap) *corev1.ConfigMap {
	name := source.Name + "-summary"
	if len(name) > validation.DNS1123SubdomainMaxLength {
		name = fmt.Sprintf("summary-%x", sha256.Sum256([]byte(name)))
	}
	return &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Namespace: source.Namespace, Name: name}}
}
