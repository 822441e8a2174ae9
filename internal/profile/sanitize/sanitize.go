// Package sanitize turns an object that was read from a cluster back into one that can be created.
package sanitize

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/handsoff-e2e/handsoff/internal/base/pointer"
)

// assigned lists what the API server or admission fills in, and refuses or misreads from a client.
var assigned = map[string][]pointer.Pointer{
	"": {
		"/metadata/uid", "/metadata/resourceVersion", "/metadata/creationTimestamp", "/metadata/generation",
		"/metadata/deletionTimestamp", "/metadata/deletionGracePeriodSeconds",
	},
	"Pod":     {"/spec/priority", "/spec/preemptionPolicy", "/spec/overhead", "/spec/ephemeralContainers", "/status/qosClass"},
	"Service": {"/spec/clusterIPs", "/spec/ipFamilies", "/spec/healthCheckNodePort"},
	"Job.batch": {
		"/spec/selector", "/spec/manualSelector", "/spec/template/metadata/labels/controller-uid", "/spec/template/metadata/labels/job-name",
		"/spec/template/metadata/labels/batch.kubernetes.io~1controller-uid", "/spec/template/metadata/labels/batch.kubernetes.io~1job-name",
	},
}

// DropAssigned removes what the cluster gave the object.
func DropAssigned(object *unstructured.Unstructured) {
	kind := object.GroupVersionKind().GroupKind().String()
	for _, path := range slices.Concat(assigned[""], assigned[kind]) {
		path.Remove(object.Object)
	}
	if kind != "Service" {
		return
	}
	for path, value := range pointer.To("spec").Leaves(object.DeepCopy().Object) {
		if keys := path.Keys(); keys[len(keys)-1] == "nodePort" || path == "/spec/clusterIP" && value != corev1.ClusterIPNone {
			path.Remove(object.Object)
		}
	}
}

// AsWritten leaves what the object's author wrote. One with no uid was never stored, and stays as it is.
func AsWritten(object *unstructured.Unstructured) {
	if object.GetUID() == "" {
		return
	}
	DropAssigned(object)
	// Its owners are not in this cluster, so the garbage collector would delete it.
	object.SetOwnerReferences(nil)
	annotations := object.GetAnnotations()
	if delete(annotations, corev1.LastAppliedConfigAnnotation); len(annotations) == 0 {
		annotations = nil
	}
	object.SetAnnotations(annotations)
}
