package observer

import (
	"slices"
	"strconv"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/handsoff-e2e/handsoff/internal/cluster/kube"
	"github.com/handsoff-e2e/handsoff/internal/ledger/history"
)

// replay records, in order, the versions between a revision and a later list. A watch cannot give them once its resource
// has a new watch cache, as after any change to a CRD. But etcd can list at each revision, so they are found by bisection.
func (o *Observer) replay(resource schema.GroupVersionResource, after uint64, list *unstructured.UnstructuredList) {
	for upTo := kube.Revision(list.GetResourceVersion()); after+1 < upTo && o.lacksVersion(resource, after, list); {
		middle := (after + upTo) / 2
		options := metav1.ListOptions{ResourceVersion: strconv.FormatUint(middle, 10), ResourceVersionMatch: metav1.ResourceVersionMatchExact}
		// What etcd has compacted is lost, and recordGap tells whether that matters.
		if earlier, err := o.Client.Dynamic.Resource(resource).List(o.life, options); err == nil {
			o.replay(resource, after, earlier)
		}
		after = middle
	}
	o.recordList(resource, list)
}

// lacksVersion reports whether the list or a recorded write shows a change after the revision.
func (o *Observer) lacksVersion(resource schema.GroupVersionResource, after uint64, list *unstructured.UnstructuredList) bool {
	changed := func(object unstructured.Unstructured) bool { return kube.Revision(object.GetResourceVersion()) > after }
	if slices.ContainsFunc(list.Items, changed) || len(o.missingFrom(resource, list)) > 0 {
		return true
	}
	skips := func(object *history.Object) bool {
		return object.SkipsVersion(after, kube.Revision(list.GetResourceVersion()))
	}
	return history.Read(o.Journal, func(h *history.History) bool {
		return slices.ContainsFunc(h.Resource(resource.GroupResource()).Objects, skips)
	})
}
