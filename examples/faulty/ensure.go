package main

import (
	"context"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// ensure creates a child as it is wanted, or lets change edit the stored one, which is then written if it differs.
// It takes whatever has the child's name.
func (o *operator) ensure(ctx context.Context, wanted *unstructured.Unstructured, change func(stored *unstructured.Unstructured)) error {
	stored := newObject(wanted.GetAPIVersion(), wanted.GetKind(), wanted.GetNamespace(), wanted.GetName())
	if err := o.Get(ctx, client.ObjectKeyFromObject(wanted), stored); client.IgnoreNotFound(err) != nil {
		return err
	} else if err != nil {
		return o.Create(ctx, wanted)
	}
	before := toJSON(stored.Object)
	change(stored)
	if toJSON(stored.Object) == before {
		return nil
	}
	return o.Update(ctx, stored)
}

// ensureOwn is ensure, but leaves alone what it did not make.
func (o *operator) ensureOwn(ctx context.Context, wanted *unstructured.Unstructured, change func(stored *unstructured.Unstructured)) error {
	return o.ensure(ctx, wanted, func(stored *unstructured.Unstructured) {
		if stored.GetLabels()[madeByLabel] != "" {
			change(stored)
		}
	})
}

func leaveAsItIs(*unstructured.Unstructured) {}

// inTurn stops at the first hook that fails, as a reconciler does.
func inTurn(hooks ...hook) hook {
	return func(ctx context.Context, o *operator, e event) error {
		for _, each := range hooks {
			if err := each(ctx, o, e); err != nil {
				return err
			}
		}
		return nil
	}
}
