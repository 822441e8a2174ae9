// Package workload finds the pod in an object that leads to pods.
package workload

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/handsoff-e2e/handsoff/internal/base/pointer"
)

// templates maps each kind to where its pods' metadata and spec stand.
var templates = map[string]pointer.Pointer{
	"Pod": "", "ReplicationController": "/spec/template",
	"Deployment.apps": "/spec/template", "ReplicaSet.apps": "/spec/template", "StatefulSet.apps": "/spec/template", "DaemonSet.apps": "/spec/template",
	"Job.batch": "/spec/template", "CronJob.batch": "/spec/jobTemplate/spec/template",
}

// Template says where an object has its pods' metadata and spec, and whether it has any.
func Template(object *unstructured.Unstructured) (pointer.Pointer, bool) {
	at, ok := templates[object.GroupVersionKind().GroupKind().String()]
	return at, ok
}

// Is reports whether the object leads to pods.
func Is(object *unstructured.Unstructured) bool {
	_, ok := Template(object)
	return ok
}

// Lasts reports whether the object's pods are meant to keep running.
func Lasts(object *unstructured.Unstructured) bool {
	policy, _, _ := unstructured.NestedString(object.Object, "spec", "restartPolicy")
	return Is(object) && object.GroupVersionKind().Group != "batch" && (policy == "" || policy == string(corev1.RestartPolicyAlways))
}

// Read returns a workload's pod.
func Read(object *unstructured.Unstructured) (*corev1.PodTemplateSpec, error) {
	at, _ := Template(object)
	content, _, err := unstructured.NestedMap(object.Object, at.Keys()...)
	if err != nil {
		return nil, err
	}
	pod := &corev1.PodTemplateSpec{}
	return pod, runtime.DefaultUnstructuredConverter.FromUnstructured(content, pod)
}

// Edit changes a workload's pod. It leaves any other object alone.
func Edit(object *unstructured.Unstructured, change func(*corev1.PodTemplateSpec)) error {
	at, ok := Template(object)
	if !ok {
		return nil
	}
	pod, err := Read(object)
	if err != nil {
		return err
	}
	change(pod)
	content, err := runtime.DefaultUnstructuredConverter.ToUnstructured(pod)
	for key, value := range content {
		at.Child(key).Set(object.Object, value)
	}
	return err
}

// Containers lists all of a pod's, the init containers first.
func Containers(pod *corev1.PodTemplateSpec) []*corev1.Container {
	var all []*corev1.Container
	for _, list := range [][]corev1.Container{pod.Spec.InitContainers, pod.Spec.Containers} {
		for i := range list {
			all = append(all, &list[i])
		}
	}
	return all
}

// SetVariable puts a variable first, where the container's others can refer to it.
func SetVariable(container *corev1.Container, name, value string) {
	others := slices.DeleteFunc(container.Env, func(variable corev1.EnvVar) bool { return variable.Name == name })
	container.Env = slices.Insert(others, 0, corev1.EnvVar{Name: name, Value: value})
}
