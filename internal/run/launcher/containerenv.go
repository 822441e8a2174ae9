package launcher

import (
	"context"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/uuid"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/handsoff-e2e/handsoff/internal/profile/workload"
)

// ofTheImage are variables whose values make sense only in the container's own file system.
var ofTheImage = []string{"PATH", "HOME", "TMPDIR"}

// containerEnv returns the variables that a kubelet would give the container. Those in overrides are not looked up, and take that value.
func containerEnv(ctx context.Context, cluster client.Reader, replaced *workload.Replaced, overrides map[string]string) (map[string]string, error) {
	r := envResolver{cluster: cluster, Replaced: replaced}
	env := map[string]string{}
	for _, source := range r.Container.EnvFrom {
		data, err := r.dataOf(ctx, source)
		if err != nil {
			return nil, fmt.Errorf("the envFrom of container %s: %w; add that under `setup`", r.Container.Name, err)
		}
		for key, value := range data {
			env[source.Prefix+key] = value
		}
	}
	maps.Copy(env, overrides)
	for _, variable := range r.Container.Env {
		if _, overridden := overrides[variable.Name]; overridden {
			continue
		}
		value, found, err := r.valueOf(ctx, variable, env)
		if err != nil {
			return nil, fmt.Errorf("the variable %s of container %s: %w; set it in `env`, or add that under `setup`", variable.Name, r.Container.Name, err)
		}
		if found {
			env[variable.Name] = value
		}
	}
	maps.DeleteFunc(env, func(name, _ string) bool { return slices.Contains(ofTheImage, name) || leadsToCluster(name) })
	return env, nil
}

type envResolver struct {
	cluster client.Reader
	*workload.Replaced
}

func (r envResolver) valueOf(ctx context.Context, variable corev1.EnvVar, earlier map[string]string) (value string, found bool, err error) {
	switch from := variable.ValueFrom; {
	case from == nil:
		return expand(variable.Value, earlier), true, nil
	case from.FieldRef != nil:
		return r.field(ctx, from.FieldRef.FieldPath), true, nil
	case from.ConfigMapKeyRef != nil:
		ref := from.ConfigMapKeyRef
		source := &corev1.ConfigMapEnvSource{LocalObjectReference: ref.LocalObjectReference, Optional: ref.Optional}
		return r.keyOf(ctx, corev1.EnvFromSource{ConfigMapRef: source}, ref.Key, ref.Optional)
	case from.SecretKeyRef != nil:
		ref := from.SecretKeyRef
		source := &corev1.SecretEnvSource{LocalObjectReference: ref.LocalObjectReference, Optional: ref.Optional}
		return r.keyOf(ctx, corev1.EnvFromSource{SecretRef: source}, ref.Key, ref.Optional)
	}
	// A process has neither a container's limits nor its volumes.
	return "", false, nil
}

func (r envResolver) keyOf(ctx context.Context, source corev1.EnvFromSource, key string, optional *bool) (value string, found bool, err error) {
	data, err := r.dataOf(ctx, source)
	value, found = data[key]
	if err == nil && !found && !ptr.Deref(optional, false) {
		err = fmt.Errorf("its source has no key %q", key)
	}
	return value, found, err
}

func (r envResolver) dataOf(ctx context.Context, source corev1.EnvFromSource) (map[string]string, error) {
	get := func(name string, optional *bool, into client.Object) error {
		err := r.cluster.Get(ctx, client.ObjectKey{Namespace: r.Workload.GetNamespace(), Name: name}, into)
		if ptr.Deref(optional, false) {
			return client.IgnoreNotFound(err)
		}
		return err
	}
	if ref := source.ConfigMapRef; ref != nil {
		configMap := &corev1.ConfigMap{}
		err := get(ref.Name, ref.Optional, configMap)
		return configMap.Data, err
	}
	secret, data := &corev1.Secret{}, map[string]string{}
	if ref := source.SecretRef; ref != nil {
		if err := get(ref.Name, ref.Optional, secret); err != nil {
			return nil, err
		}
	}
	for key, value := range secret.Data {
		data[key] = string(value)
	}
	return data, nil
}

// field is the downward API of a pod that does not run.
func (r envResolver) field(ctx context.Context, path string) string {
	pod := ownPod(r.Replaced)
	path, key, _ := strings.Cut(strings.TrimSuffix(path, "']"), "['")
	switch path {
	case "metadata.namespace":
		return pod.Namespace
	case "metadata.name":
		return pod.Name
	case "metadata.uid":
		if r.cluster.Get(ctx, client.ObjectKeyFromObject(pod), pod) == nil {
			return string(pod.UID)
		}
		return string(uuid.NewUUID())
	case "metadata.labels":
		return r.Pod.Labels[key]
	case "metadata.annotations":
		return r.Pod.Annotations[key]
	case "spec.serviceAccountName":
		return workload.Account(r.Pod)
	case "spec.nodeName":
		return "localhost"
	case "status.podIP", "status.podIPs", "status.hostIP", "status.hostIPs":
		return loopback.String()
	}
	return ""
}

var reference = regexp.MustCompile(`\$\$|\$\([^)]*\)`)

// expand fills in $(NAME) as Kubernetes does: $$ is a dollar sign, and an unknown name stays.
func expand(text string, known map[string]string) string {
	return reference.ReplaceAllStringFunc(text, func(match string) string {
		if match == "$$" {
			return "$"
		}
		if value, found := known[match[len("$("):len(match)-len(")")]]; found {
			return value
		}
		return match
	})
}
