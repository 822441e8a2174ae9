package project

import (
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/handsoff-e2e/handsoff/internal/base/yamlfile"
	"github.com/handsoff-e2e/handsoff/internal/profile/webhooks"
	"github.com/handsoff-e2e/handsoff/internal/profile/workload"
)

// defaultNamespace is where a run puts what names none.
const defaultNamespace = "default"

// Workload is a Deployment, or the like, whose place a command can take.
type Workload struct {
	Name, Namespace string
	// Container is the one that the command stands for.
	Container      corev1.Container
	ServesWebhooks bool

	volumes  []corev1.Volume
	hasRoles bool
}

// workloadsIn sees each workload as a run would that names it.
func workloadsIn(objects []yamlfile.Object) (all []Workload, _ error) {
	hooks, err := webhooks.In(objects)
	if err != nil {
		return nil, err
	}
	for _, object := range objects {
		if !isWorkload(object) {
			continue
		}
		replaced, err := workload.Target{Workload: object.GetName()}.Find(objects)
		if err != nil {
			return nil, object.Position.Errorf("%v", err)
		}
		all = append(all, Workload{
			Name: object.GetName(), Namespace: object.GetNamespace(), Container: *replaced.Container,
			ServesWebhooks: servesAny(replaced, hooks, objects), volumes: replaced.Pod.Spec.Volumes, hasRoles: hasRoles(replaced.Pod, objects),
		})
	}
	return all, nil
}

func hasRoles(pod *corev1.PodTemplateSpec, objects []yamlfile.Object) bool {
	return slices.ContainsFunc(workload.BoundAccounts(objects), func(bound workload.BoundAccount) bool { return bound.Name == workload.Account(pod) })
}

func servesAny(replaced *workload.Replaced, hooks []admissionv1.WebhookClientConfig, objects []yamlfile.Object) bool {
	return slices.ContainsFunc(hooks, func(hook admissionv1.WebhookClientConfig) bool {
		if hook.Service == nil {
			return false
		}
		_, served := webhooks.TargetPort(objects, *hook.Service, replaced)
		return served
	})
}

var controllerName = regexp.MustCompile(`(controller|operator|manager)$`)

// rank is lowest for the workload that is most likely the operator.
func (w Workload) rank(binary string) []int {
	return []int{lastIf(!w.hasRoles), lastIf(!w.Runs(binary)), lastIf(!slices.ContainsFunc(w.programNames(), controllerName.MatchString)), len(w.Name)}
}

// Runs reports whether the binary is named like the container, its image or its command.
func (w Workload) Runs(binary string) bool {
	return binary != "" && slices.Contains(w.programNames(), filepath.Base(binary))
}

func (w Workload) programNames() []string {
	image, _, _ := strings.Cut(path.Base(strings.Split(w.Container.Image, "@")[0]), ":")
	names := []string{w.Name, w.Container.Name, image}
	if len(w.Container.Command) > 0 {
		names = append(names, path.Base(w.Container.Command[0]))
	}
	return names
}

// WatchedNamespaces lists those that its environment confines it to.
func (w Workload) WatchedNamespaces() []string {
	for _, variable := range w.Container.Env {
		switch from := variable.ValueFrom; {
		case variable.Name != "WATCH_NAMESPACE":
		case from != nil && from.FieldRef != nil && from.FieldRef.FieldPath == "metadata.namespace":
			return []string{w.Namespace}
		default:
			return strings.FieldsFunc(variable.Value, func(char rune) bool { return char == ',' || char == ' ' })
		}
	}
	return nil
}

// secretMountOf returns the folder with a Secret's files that the path is in, or "".
func (w Workload) secretMountOf(file string) string {
	for _, mount := range w.Container.VolumeMounts {
		dir := path.Clean(mount.MountPath)
		isSecret := slices.ContainsFunc(w.volumes, func(volume corev1.Volume) bool { return volume.Name == mount.Name && volume.Secret != nil })
		if isSecret && strings.HasPrefix(file+"/", dir+"/") {
			return dir
		}
	}
	return ""
}
