package workload

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/handsoff-e2e/handsoff/internal/base/yamlfile"
)

const defaultContainerAnnotation = "kubectl.kubernetes.io/default-container"

// Target names the container that a command replaces. Either name may be empty.
type Target struct{ Workload, Container string }

// Replaced is a container that a command runs in place of, with its pod and its workload.
type Replaced struct {
	Workload  *unstructured.Unstructured
	Pod       *corev1.PodTemplateSpec
	Container *corev1.Container
	// Alone says that no other lasting workload is shipped with it.
	Alone bool
}

// Find returns nil if the objects hold no lasting workload, and the target names none.
func (t Target) Find(objects []yamlfile.Object) (*Replaced, error) {
	var lasting []*unstructured.Unstructured
	var names []string
	for _, object := range objects {
		if Lasts(object.Unstructured) {
			lasting, names = append(lasting, object.Unstructured), append(names, object.GetName())
		}
	}
	chosen := slices.Index(names, t.Workload)
	switch {
	case len(lasting) == 0 && t == Target{}:
		return nil, nil
	case len(lasting) == 0:
		return nil, fmt.Errorf("it ships no Deployment, StatefulSet, DaemonSet or Pod that %q could name", cmp.Or(t.Workload, t.Container))
	case t.Workload == "" && len(lasting) > 1:
		return nil, fmt.Errorf("it ships several workloads; name the one that the command replaces with `workload`: %s", strings.Join(names, ", "))
	case t.Workload == "":
		chosen = 0
	case chosen < 0:
		return nil, fmt.Errorf("it ships no workload %q; its workloads are %s", t.Workload, strings.Join(names, ", "))
	}

	pod, err := Read(lasting[chosen])
	if err != nil {
		return nil, fmt.Errorf("%s: %w", names[chosen], err)
	}
	container, err := t.containerIn(pod)
	if err != nil {
		return nil, fmt.Errorf("%s %w", names[chosen], err)
	}
	return &Replaced{Workload: lasting[chosen], Pod: pod, Container: container, Alone: len(lasting) == 1}, nil
}

func (t Target) containerIn(pod *corev1.PodTemplateSpec) (*corev1.Container, error) {
	var names []string
	for _, container := range pod.Spec.Containers {
		names = append(names, container.Name)
	}
	// kubebuilder calls it manager, and used to put kube-rbac-proxy before it.
	chosen := slices.Index(names, cmp.Or(t.Container, pod.Annotations[defaultContainerAnnotation], "manager"))
	switch {
	case len(names) == 0:
		return nil, errors.New("has no containers")
	case chosen < 0 && t.Container != "":
		return nil, fmt.Errorf("has no container %q; its containers are %s", t.Container, strings.Join(names, ", "))
	}
	return &pod.Spec.Containers[max(chosen, 0)], nil
}

// Account names the ServiceAccount that a pod runs as.
func Account(pod *corev1.PodTemplateSpec) string {
	return cmp.Or(pod.Spec.ServiceAccountName, pod.Spec.DeprecatedServiceAccount, "default")
}
