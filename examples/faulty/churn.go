package main

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// churnTraits keep something for each pod or for each change of metadata. Those that pods wake need --resource=pods.v1. too.
var churnTraits = map[string]trait{
	"remembers-pods":              wokenByPods(rememberPods),
	"remembers-pods-on-edit":      {matched: onInput(withPods(rememberPods))},
	"annotation-per-pod":          wokenByPods(annotateForEachPod),
	"child-per-pod":               wokenByPods(makeChildPerPod(false)),
	"history-per-metadata-change": {matched: keepMetadataHistory(1 << 30)},
	"child-per-metadata-change":   {matched: makeChildPerMetadata},
	"manager-per-edit":            {matched: applyAsNewManager(hash)},
	"manager-per-metadata-change": {matched: applyAsNewManager(hashOfLabels)},

	// These are harmless.
	"lists-current-pods":      wokenByPods(listCurrentPods),
	"child-owned-by-each-pod": wokenByPods(makeChildPerPod(true)),
	"capped-metadata-history": {matched: keepMetadataHistory(40)},
}

// podsHook gets a match with the pods that it selects.
type podsHook func(ctx context.Context, o *operator, e event, pods []unstructured.Unstructured) error

// withPods selects by the match's data.selector, or else those that are labelled with its name or belong to its workload.
func withPods(act podsHook) hook {
	return func(ctx context.Context, o *operator, e event) error {
		text, _, _ := unstructured.NestedString(e.Object, "data", "selector")
		selector, err := labels.Parse(cmp.Or(text, fmt.Sprintf("app in (%s, %s)", e.GetName(), e.GetUID())))
		if err != nil {
			return err
		}
		pods, err := o.listBeside(ctx, e, "Pod", client.MatchingLabelsSelector{Selector: selector})
		if err != nil {
			return err
		}
		return act(ctx, o, e, pods)
	}
}

// wokenByPods also acts for each match in the namespace of a pod that has changed.
func wokenByPods(act podsHook) trait {
	wake := func(ctx context.Context, o *operator, pod event) error {
		neighbours, err := o.listBeside(ctx, pod, "ConfigMap")
		for _, each := range neighbours {
			if o.filter.matches(ctx, o, &each) {
				err = errors.Join(err, withPods(act)(ctx, o, event{kind: requeued, Unstructured: &each}))
			}
		}
		return err
	}
	return trait{matched: withPods(act), excluded: when(func(e event) bool { return e.GetKind() == "Pod" }, wake)}
}

func (o *operator) listBeside(ctx context.Context, e event, kind string, options ...client.ListOption) ([]unstructured.Unstructured, error) {
	list := &unstructured.UnstructuredList{Object: newObject("v1", kind+"List", "", "").Object}
	err := o.List(ctx, list, append(options, client.InNamespace(e.GetNamespace()))...)
	return list.Items, err
}

func (o *operator) notePods(ctx context.Context, e event, names []string, pods []unstructured.Unstructured) error {
	for _, pod := range pods {
		names = append(names, pod.GetName())
	}
	slices.Sort(names)
	return o.annotate(ctx, e.Unstructured, "pods", strings.Join(slices.Compact(names), " "))
}

func listCurrentPods(ctx context.Context, o *operator, e event, pods []unstructured.Unstructured) error {
	return o.notePods(ctx, e, nil, pods)
}

func rememberPods(ctx context.Context, o *operator, e event, pods []unstructured.Unstructured) error {
	return o.notePods(ctx, e, strings.Fields(o.annotation(e.Unstructured, "pods")), pods)
}

func annotateForEachPod(ctx context.Context, o *operator, e event, pods []unstructured.Unstructured) (err error) {
	for _, pod := range pods {
		err = errors.Join(err, o.annotate(ctx, e.Unstructured, pod.GetName(), "seen"))
	}
	return err
}

// makeChildPerPod deletes none. Only those that their pod owns go with it.
func makeChildPerPod(ownedByPod bool) podsHook {
	return func(ctx context.Context, o *operator, e event, pods []unstructured.Unstructured) (err error) {
		for _, pod := range pods {
			child := o.child(e, pod.GetName())
			if ownedByPod {
				child.SetOwnerReferences([]metav1.OwnerReference{*metav1.NewControllerRef(&pod, pod.GroupVersionKind())})
			}
			err = errors.Join(err, o.store(ctx, child, map[string]any{"ready": "true"}))
		}
		return err
	}
}

func hashOfLabels(object *unstructured.Unstructured) string {
	return fmt.Sprintf("%.6x", sha256.Sum256([]byte(toJSON(object.GetLabels()))))
}

// keepMetadataHistory has an entry for each version in which someone else's annotations differ from the last.
func keepMetadataHistory(limit int) hook {
	return func(ctx context.Context, o *operator, e event) error {
		foreign := e.GetAnnotations()
		maps.DeleteFunc(foreign, func(key, _ string) bool { return strings.HasPrefix(key, o.prefix+"/") })
		entry := fmt.Sprintf("%.6x", sha256.Sum256([]byte(labels.Set(foreign).String())))
		entries := slices.Compact(append(strings.Fields(o.annotation(e.Unstructured, "versions")), entry))
		return o.annotate(ctx, e.Unstructured, "versions", strings.Join(entries[max(0, len(entries)-limit):], " "))
	}
}

func makeChildPerMetadata(ctx context.Context, o *operator, e event) error {
	return o.store(ctx, o.child(e, hashOfLabels(e.Unstructured)), map[string]any{"ready": "true"})
}

// applyAsNewManager names its field manager after a hash. Each keeps its entry, for the annotation that all have set alike.
func applyAsNewManager(hashOf func(*unstructured.Unstructured) string) hook {
	return func(ctx context.Context, o *operator, e event) error {
		sum := hashOf(e.Unstructured)
		if o.annotation(e.Unstructured, "applied") == sum {
			return nil
		}
		applied := newObject(e.GetAPIVersion(), e.GetKind(), e.GetNamespace(), e.GetName())
		applied.SetAnnotations(map[string]string{o.prefix + "/applied": sum, o.prefix + "/managed-by": o.prefix})
		return o.Apply(ctx, client.ApplyConfigurationFromUnstructured(applied), client.FieldOwner(o.prefix+"-"+sum), client.ForceOwnership)
	}
}
