package main

import (
	"context"
	"crypto/rand"
	"errors"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"
)

const signOutFinalizer = "demo/sign-out"

var failureTraits = map[string]trait{
	"signs-out": {matched: hold, leaving: releaseAfter(func(ctx context.Context, o *operator, e event) error {
		return client.IgnoreNotFound(readCredentials(ctx, o, e))
	})},
	"failure-needs-credentials": {matched: hold, leaving: releaseAfter(readCredentials)},
	"protects-credentials": {
		matched: inTurn(hold, onCredentials(controllerutil.AddFinalizer)),
		leaving: releaseAfter(inTurn(readCredentials, onCredentials(controllerutil.RemoveFinalizer))),
	},
	"failure-leaves-receipt": {matched: hold, leaving: releaseAfter(func(ctx context.Context, o *operator, e event) error {
		return client.IgnoreAlreadyExists(o.Create(ctx, o.child(e, "receipt")))
	})},

	"quota-reports":      {matched: reportFailure(func() string { return "refused" })},
	"quota-reports-anew": {matched: reportFailure(func() string { return "refused, request " + rand.Text() })},
	"quota-retries-steadily": {matched: func(ctx context.Context, o *operator, e event) error {
		if keepSummary(ctx, o, e) != nil {
			o.requeue(e, 400*time.Millisecond)
		}
		return nil
	}},
	// This one is harmless: it would not back off, but no quota covers its child.
	"keeps-cluster-role": {matched: func(ctx context.Context, o *operator, e event) error {
		role := newObject("rbac.authorization.k8s.io/v1", "ClusterRole", "", stemOf(e)+"-reader")
		if o.ensure(ctx, role, leaveAsItIs) != nil {
			o.requeue(e, 50*time.Millisecond)
		}
		return nil
	}},
}

func (o *operator) changeFinalizer(ctx context.Context, object *unstructured.Unstructured, change func(client.Object, string) bool) error {
	patch := client.MergeFromWithOptions(object.DeepCopy(), client.MergeFromWithOptimisticLock{})
	if !change(object, signOutFinalizer) {
		return nil
	}
	return o.Patch(ctx, object, patch)
}

func hold(ctx context.Context, o *operator, e event) error {
	return o.changeFinalizer(ctx, e.Unstructured, controllerutil.AddFinalizer)
}

func releaseAfter(cleanUp hook) hook {
	release := func(ctx context.Context, o *operator, e event) error {
		return client.IgnoreNotFound(o.changeFinalizer(ctx, e.Unstructured, controllerutil.RemoveFinalizer))
	}
	isHeld := func(e event) bool { return e.kind != deleted && controllerutil.ContainsFinalizer(e, signOutFinalizer) }
	return when(isHeld, inTurn(cleanUp, release))
}

// credentials are in the Secret that has the match's name.
func credentials(e event) *unstructured.Unstructured {
	return newObject("v1", "Secret", e.GetNamespace(), e.GetName())
}

func readCredentials(ctx context.Context, o *operator, e event) error {
	return o.Get(ctx, client.ObjectKeyFromObject(credentials(e)), credentials(e))
}

func onCredentials(change func(client.Object, string) bool) hook {
	return func(ctx context.Context, o *operator, e event) error {
		secret := credentials(e)
		if err := o.Get(ctx, client.ObjectKeyFromObject(secret), secret); err != nil {
			return err
		}
		return o.changeFinalizer(ctx, secret, change)
	}
}

// reportFailure says on the match why its summary could not be made.
func reportFailure(word func() string) hook {
	return func(ctx context.Context, o *operator, e event) error {
		err := keepSummary(ctx, o, e)
		if err == nil {
			return nil
		}
		return errors.Join(err, o.annotate(ctx, e.Unstructured, "failure", word()))
	}
}
