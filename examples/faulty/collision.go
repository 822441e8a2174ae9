package main

import (
	"context"
	"errors"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

const instanceLabel = "demo/instance"

var collisionTraits = map[string]trait{
	"keeps-summary": {matched: keepSummary},

	"collision-adopts": {matched: adoptSummary},
	"collision-replaces-data": {matched: byName(func(wanted, stored *unstructured.Unstructured) {
		stored.Object["data"] = wanted.Object["data"]
	})},
	"collision-adds-data": {matched: byName(func(wanted, stored *unstructured.Unstructured) {
		value, _, _ := unstructured.NestedString(wanted.Object, "data", "hash")
		_ = unstructured.SetNestedField(stored.Object, value, "data", "hash") // Its data is a map.
	})},
	"keeps-policy": {matched: func(ctx context.Context, o *operator, e event) error {
		wanted := o.networkPolicy(e)
		return o.ensureOwn(ctx, wanted, func(stored *unstructured.Unstructured) { stored.Object["spec"] = wanted.Object["spec"] })
	}},
	"collision-sets-spec": {matched: func(ctx context.Context, o *operator, e event) error {
		wanted := o.networkPolicy(e)
		return o.ensure(ctx, wanted, func(stored *unstructured.Unstructured) { stored.Object["spec"] = wanted.Object["spec"] })
	}},
	"collision-is-refused": {matched: byName(func(_, stored *unstructured.Unstructured) {
		if stored.GetLabels()[madeByLabel] == "" {
			stored.Object["data"] = map[string]any{"no key": ""}
		}
	})},
	"collision-deletes-by-name": {matched: keepSummary, leaving: func(ctx context.Context, o *operator, e event) error {
		return client.IgnoreNotFound(o.Delete(ctx, o.summary(e)))
	}},

	"namesake-prunes": {matched: inTurn(keepSummary, func(ctx context.Context, o *operator, e event) error {
		return o.prune(ctx, e, client.MatchingLabels{instanceLabel: stemOf(e)})
	})},
	"namesake-stamps-all": {matched: func(ctx context.Context, o *operator, e event) error {
		return o.eachConfigMap(ctx, client.MatchingFields{"metadata.name": e.GetName()}, func(namesake *unstructured.Unstructured) error {
			return o.annotate(ctx, namesake, "seen", "true")
		})
	}},
	"namesake-remembers": {unstamped: true, matched: func(ctx context.Context, o *operator, e event) error {
		if known, _ := o.memory.LoadOrStore("uid of "+e.GetName(), e.GetUID()); known != e.GetUID() {
			return nil
		}
		return stamp(ctx, o, e)
	}},

	"siblings-share": {matched: shareChild(func(wanted, stored *unstructured.Unstructured) {
		owner := wanted.GetOwnerReferences()[0]
		if !slices.Contains(ownerNames(stored), owner.Name) {
			owner.Controller = nil
			stored.SetOwnerReferences(append(stored.GetOwnerReferences(), owner))
		}
	})},
	"siblings-take-over": {matched: shareChild(func(wanted, stored *unstructured.Unstructured) {
		stored.SetOwnerReferences(wanted.GetOwnerReferences())
	})},
	"siblings-clean-up-all": {matched: keepSummary, leaving: func(ctx context.Context, o *operator, e event) error {
		return o.prune(ctx, e, client.InNamespace(e.GetNamespace()))
	}},
}

func (o *operator) summary(e event) *unstructured.Unstructured {
	summary := o.child(e, "summary")
	summary.SetLabels(map[string]string{madeByLabel: o.prefix, instanceLabel: stemOf(e)})
	summary.Object["data"] = map[string]any{"hash": hash(e.Unstructured)}
	return summary
}

// networkPolicy has the same spec for every match, so that a copy of it would look up to date.
func (o *operator) networkPolicy(e event) *unstructured.Unstructured {
	policy := o.child(e, "policy")
	policy.SetAPIVersion("networking.k8s.io/v1")
	policy.SetKind("NetworkPolicy")
	policy.Object["spec"] = map[string]any{"podSelector": map[string]any{}, "policyTypes": []any{"Ingress"}}
	return policy
}

func keepSummary(ctx context.Context, o *operator, e event) error {
	wanted := o.summary(e)
	return o.ensureOwn(ctx, wanted, func(stored *unstructured.Unstructured) { stored.Object["data"] = wanted.Object["data"] })
}

// byName keeps a summary, and does not ask whose it is.
func byName(change func(wanted, stored *unstructured.Unstructured)) hook {
	return func(ctx context.Context, o *operator, e event) error {
		wanted := o.summary(e)
		return o.ensure(ctx, wanted, func(stored *unstructured.Unstructured) { change(wanted, stored) })
	}
}

// shareChild keeps one child for all matches in a namespace.
func shareChild(join func(wanted, stored *unstructured.Unstructured)) hook {
	return func(ctx context.Context, o *operator, e event) error {
		wanted := o.child(e, "")
		wanted.SetName("peers")
		return o.ensureOwn(ctx, wanted, func(stored *unstructured.Unstructured) { join(wanted, stored) })
	}
}

func ownerNames(object *unstructured.Unstructured) (names []string) {
	for _, owner := range object.GetOwnerReferences() {
		names = append(names, owner.Name)
	}
	return names
}

// prune deletes the children that a selector finds, but for the match's own summary.
func (o *operator) prune(ctx context.Context, e event, selector client.ListOption) error {
	return o.eachConfigMap(ctx, selector, func(child *unstructured.Unstructured) error {
		if child.GetLabels()[madeByLabel] == "" || client.ObjectKeyFromObject(child) == client.ObjectKeyFromObject(o.summary(e)) {
			return nil
		}
		return client.IgnoreNotFound(o.Delete(ctx, child))
	})
}

func (o *operator) eachConfigMap(ctx context.Context, selector client.ListOption, act func(*unstructured.Unstructured) error) error {
	list := &unstructured.UnstructuredList{}
	list.SetAPIVersion("v1")
	list.SetKind("ConfigMapList")
	failures := []error{o.List(ctx, list, selector)}
	for i := range list.Items {
		failures = append(failures, act(&list.Items[i]))
	}
	return errors.Join(failures...)
}
