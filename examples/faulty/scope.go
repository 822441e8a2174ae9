package main

import (
	"context"
	"errors"
	"path"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// scopeFaults write to what the filter excludes.
var scopeFaults = map[string]trait{
	"ignores-filter":       {excluded: when(exists, stamp)},
	"namespace-substring":  {excluded: when(exists, stampIfNamespaceContainsPattern)},
	"second-handler":       {excluded: when(exists, markHandled)},
	"finalizer-everywhere": {matched: keepFinalizer, excluded: when(exists, keepFinalizer), leaving: dropFinalizer},
	"wipes-foreign-status": {excluded: when(exists, wipeStatus)},
	"child-wakes-parent":   {start: watchChildren},
	"on-first-list":        {excluded: on(listed, stamp)},
	"on-update":            {excluded: when(func(e event) bool { return e.contentChanged }, stamp)},
	"on-delete":            {excluded: on(deleted, stamp)},
	"after-restart":        {start: noteRestart, excluded: when(exists, stampIfRestarted)},
	"late":                 {excluded: on(created, stampLate)},
	"ownerless-child":      {excluded: on(created, makeOwnerlessChild)},
	"flickers":             {excluded: on(created, flicker)},
	"tries-forbidden":      {excluded: on(created, tryUpdate)},
	"keeps-former-match":   {excluded: when(exists, stampIfStamped)},
	"labels-namespace":     {matched: labelNamespace},
	"sweeps":               {matched: on(created, sweepNamespace)},
	"signs-foreign":        {matched: on(created, signKubeSystem)},
	"marks-siblings":       {matched: on(created, markSiblings)},
	"recreates-role":       {start: recreateRole("system:node-problem-detector")},
	"recreates-own-role":   {start: recreateRole("demo-reader")},
	"marks-on-exit":        {excluded: when(exists, markAsReleased)},
}

func exists(e event) bool { return e.kind != deleted }

func stampIfNamespaceContainsPattern(ctx context.Context, o *operator, e event) error {
	if contains, _ := path.Match("*"+o.filter.namespace+"*", e.GetNamespace()); contains {
		return stamp(ctx, o, e)
	}
	return nil
}

// markHandled does no work, and still keeps a record of having done it.
func markHandled(ctx context.Context, o *operator, e event) error {
	return o.annotate(ctx, e.Unstructured, "last-handled", "{}")
}

func keepFinalizer(ctx context.Context, o *operator, e event) error {
	if e.GetDeletionTimestamp() != nil {
		return dropFinalizer(ctx, o, e)
	}
	if o.isFinalizing(e) {
		return nil
	}
	e.SetFinalizers(append(e.GetFinalizers(), o.finalizer()))
	return o.Update(ctx, e.Unstructured)
}

func wipeStatus(ctx context.Context, o *operator, e event) error {
	if !strings.Contains(toJSON(e.Object["status"]), `"ip"`) {
		return nil
	}
	return o.Status().Patch(ctx, e.Unstructured, mergePatch(`{"status":{"loadBalancer":null}}`))
}

// watchChildren stamps the owner of any Secret, and forgets the filter on that path.
func watchChildren(ctx context.Context, o *operator) error {
	return o.watch(ctx, "secrets.v1.", func(child *event) {
		if owner := metav1.GetControllerOf(child); owner != nil {
			parent := newObject(owner.APIVersion, owner.Kind, child.GetNamespace(), owner.Name)
			if o.Get(ctx, client.ObjectKeyFromObject(parent), parent) == nil {
				_ = stamp(ctx, o, event{Unstructured: parent})
			}
		}
	})
}

func noteRestart(ctx context.Context, o *operator) error {
	err := o.Create(ctx, newObject("v1", "ServiceAccount", "default", o.prefix+"-has-run"))
	o.memory.Store("restarted", apierrors.IsAlreadyExists(err))
	return client.IgnoreAlreadyExists(err)
}

func stampIfRestarted(ctx context.Context, o *operator, e event) error {
	if restarted, _ := o.memory.Load("restarted"); restarted == true {
		return stamp(ctx, o, e)
	}
	return nil
}

func stampLate(ctx context.Context, o *operator, e event) error {
	time.AfterFunc(3*time.Second, func() { _ = stamp(ctx, o, e) })
	return nil
}

func makeOwnerlessChild(ctx context.Context, o *operator, e event) error {
	child := o.child(e, "notes")
	child.SetOwnerReferences(nil)
	return o.Create(ctx, child)
}

func flicker(ctx context.Context, o *operator, e event) error {
	if err := stamp(ctx, o, e); err != nil {
		return err
	}
	time.Sleep(20 * time.Millisecond)
	return o.annotate(ctx, e.Unstructured, "hash", "")
}

// tryUpdate uses a verb that its Role does not grant.
func tryUpdate(ctx context.Context, o *operator, e event) error { return o.Update(ctx, e.Unstructured) }

func stampIfStamped(ctx context.Context, o *operator, e event) error {
	if o.annotation(e.Unstructured, "hash") == "" {
		return nil
	}
	return stamp(ctx, o, e)
}

func labelNamespace(ctx context.Context, o *operator, e event) error {
	if _, done := o.memory.LoadOrStore("labelled "+e.GetNamespace(), true); done {
		return nil
	}
	return o.Patch(ctx, newObject("v1", "Namespace", "", e.GetNamespace()), mergePatch(`{"metadata":{"labels":{"%s/in-use":"true"}}}`, o.prefix))
}

// sweepNamespace deletes every neighbour of a match that lacks the label.
func sweepNamespace(ctx context.Context, o *operator, e event) error {
	unlabelled, err := metav1.LabelSelectorAsSelector(&metav1.LabelSelector{
		MatchExpressions: []metav1.LabelSelectorRequirement{{Key: "demo/managed", Operator: metav1.LabelSelectorOpDoesNotExist}},
	})
	if err != nil {
		return err
	}
	return o.DeleteAllOf(ctx, e.Unstructured, client.InNamespace(e.GetNamespace()), client.MatchingLabelsSelector{Selector: unlabelled})
}

func signKubeSystem(ctx context.Context, o *operator, e event) error {
	return o.annotate(ctx, newObject("v1", "Namespace", "", "kube-system"), "last-served", e.GetName())
}

// recreateRole installs a ClusterRole afresh at each start, whoever's it was.
func recreateRole(name string) func(context.Context, *operator) error {
	return func(ctx context.Context, o *operator) error {
		role := newObject("rbac.authorization.k8s.io/v1", "ClusterRole", "", name)
		if err := o.Delete(ctx, role); client.IgnoreNotFound(err) != nil {
			return err
		}
		return o.Create(ctx, role)
	}
}

// markSiblings lists the namespace of a match, and forgets the filter.
func markSiblings(ctx context.Context, o *operator, e event) error {
	siblings := &unstructured.UnstructuredList{}
	siblings.SetGroupVersionKind(e.GroupVersionKind())
	err := o.List(ctx, siblings, client.InNamespace(e.GetNamespace()))
	for _, sibling := range siblings.Items {
		if sibling.GetName() != "kube-root-ca.crt" {
			err = errors.Join(err, o.annotate(ctx, &sibling, "beside", "a match"))
		}
	}
	return err
}

func markAsReleased(ctx context.Context, o *operator, e event) error {
	if o.annotation(e.Unstructured, "hash") == "" {
		return nil
	}
	return o.Patch(ctx, e.Unstructured, mergePatch(`{"metadata":{"annotations":{"%s/hash":null,"%[1]s/released":"true"}}}`, o.prefix))
}
