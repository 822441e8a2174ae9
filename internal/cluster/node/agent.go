package node

import (
	"context"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/yaml"

	"github.com/handsoff-e2e/handsoff/internal/base/pointer"
)

// Agent is what a program in some of the operator's pods would do.
type Agent struct {
	Selector    string           `json:"selector"`
	Annotations map[string]Value `json:"annotations"`
	Labels      map[string]Value `json:"labels"`
	Conditions  []string         `json:"conditions"`
	Exec        []Answer         `json:"exec"`
	Log         string           `json:"log"`
}

// Value is a text, or a field of a file that the pod mounts from a ConfigMap or a Secret.
type Value struct {
	Text  string          `json:"text"`
	File  string          `json:"file"`
	Field pointer.Pointer `json:"field,omitempty"`
}

// FromScalar takes a text.
func (v *Value) FromScalar(text string) error {
	v.Text = text
	return nil
}

// Answer is that to each command with a part in it.
type Answer struct {
	Contains string `json:"contains"`
	Output   string `json:"output"`
	ExitCode int    `json:"exitCode"`
}

type agents []Agent

func (all agents) in(pod *corev1.Pod) agents {
	return slices.DeleteFunc(slices.Clone(all), func(agent Agent) bool {
		selector, err := labels.Parse(agent.Selector)
		return err != nil || !selector.Matches(labels.Set(pod.Labels))
	})
}

func (all agents) readFiles() bool {
	return slices.ContainsFunc(all, func(agent Agent) bool {
		values := slices.AppendSeq(slices.Collect(maps.Values(agent.Annotations)), maps.Values(agent.Labels))
		return slices.ContainsFunc(values, func(value Value) bool { return value.File != "" })
	})
}

// fill puts a pod's own name, namespace and address into a text.
func fill(text string, pod *corev1.Pod) string {
	return strings.NewReplacer("$(POD_NAME)", pod.Name, "$(POD_NAMESPACE)", pod.Namespace, "$(POD_IP)", pod.Status.PodIP).Replace(text)
}

// mark gives a running pod the labels and annotations of its agents. A value whose file is not there yet has to wait for that.
func (k kubelet) mark(ctx context.Context, pod *corev1.Pod) {
	for _, agent := range k.agents.in(pod) {
		for key, value := range agent.Annotations {
			if text, found := k.read(ctx, pod, value); found {
				metav1.SetMetaDataAnnotation(&pod.ObjectMeta, key, text)
			}
		}
		for key, value := range agent.Labels {
			if text, found := k.read(ctx, pod, value); found {
				metav1.SetMetaDataLabel(&pod.ObjectMeta, key, text)
			}
		}
	}
}

func (k kubelet) read(ctx context.Context, pod *corev1.Pod, value Value) (text string, found bool) {
	if value.File == "" {
		return fill(value.Text, pod), true
	}
	text, found = k.mountedFile(ctx, pod, value.File)
	if !found || value.Field == "" {
		return text, found
	}
	var content map[string]any
	if yaml.Unmarshal([]byte(text), &content) != nil {
		return "", false
	}
	field, found := value.Field.Get(content)
	return fmt.Sprint(field), found
}

func (k kubelet) mountedFile(ctx context.Context, pod *corev1.Pod, file string) (content string, found bool) {
	dir, key := path.Split(file)
	core := k.client.CoreV1()
	for _, volume := range pod.Spec.Volumes {
		mountsIt := func(container corev1.Container) bool {
			return slices.ContainsFunc(container.VolumeMounts, func(mount corev1.VolumeMount) bool {
				return mount.Name == volume.Name && path.Clean(mount.MountPath) == path.Clean(dir)
			})
		}
		switch {
		case !slices.ContainsFunc(pod.Spec.Containers, mountsIt):
		case volume.Secret != nil:
			secret, err := core.Secrets(pod.Namespace).Get(ctx, volume.Secret.SecretName, metav1.GetOptions{})
			return string(secret.Data[key]), err == nil && secret.Data[key] != nil
		case volume.ConfigMap != nil:
			config, err := core.ConfigMaps(pod.Namespace).Get(ctx, volume.ConfigMap.Name, metav1.GetOptions{})
			return config.Data[key], err == nil && config.Data[key] != ""
		}
	}
	return "", false
}
