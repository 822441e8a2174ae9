package webhooks

import (
	"cmp"
	"slices"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/utils/ptr"

	"github.com/handsoff-e2e/handsoff/internal/base/yamlfile"
	"github.com/handsoff-e2e/handsoff/internal/profile/workload"
)

const (
	// defaultServicePort is the API server's default, and defaultTargetPort controller-runtime's.
	defaultServicePort = 443
	defaultTargetPort  = 9443
)

// IsService reports whether the object is the Service that a webhook refers to.
func IsService(object *unstructured.Unstructured, ref admissionv1.ServiceReference) bool {
	isService := object.GetAPIVersion() == "v1" && object.GetKind() == "Service"
	return isService && object.GetNamespace() == ref.Namespace && object.GetName() == ref.Name
}

// TargetPort returns the port on which the container would get a webhook's requests, if its Service selects the pod.
// Where the objects lack the Service or any workload, the requests can only be meant for an operator that is alone.
func TargetPort(objects []yamlfile.Object, ref admissionv1.ServiceReference, replaced *workload.Replaced) (port int32, served bool) {
	var service corev1.Service
	at := slices.IndexFunc(objects, func(object yamlfile.Object) bool { return IsService(object.Unstructured, ref) })
	if at < 0 || runtime.DefaultUnstructuredConverter.FromUnstructured(objects[at].Object, &service) != nil {
		return defaultTargetPort, replaced == nil || replaced.Alone
	}
	if replaced != nil && !selects(service, replaced) {
		return 0, false
	}
	for _, each := range service.Spec.Ports {
		if each.Port != ptr.Deref(ref.Port, defaultServicePort) {
			continue
		}
		if each.TargetPort.Type == intstr.Int {
			return cmp.Or(each.TargetPort.IntVal, each.Port), true
		}
		port = namedPort(replaced, each.TargetPort.StrVal)
	}
	return cmp.Or(port, defaultTargetPort), true
}

func selects(service corev1.Service, replaced *workload.Replaced) bool {
	selector := labels.SelectorFromValidatedSet(service.Spec.Selector)
	return service.Namespace == replaced.Workload.GetNamespace() && !selector.Empty() && selector.Matches(labels.Set(replaced.Pod.Labels))
}

func namedPort(replaced *workload.Replaced, name string) int32 {
	if replaced == nil {
		return 0
	}
	for _, container := range replaced.Pod.Spec.Containers {
		for _, port := range container.Ports {
			if port.Name == name {
				return port.ContainerPort
			}
		}
	}
	return 0
}
