package podrecorder

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/version"

	"github.com/handsoff-e2e/handsoff/internal/cluster"
	"github.com/handsoff-e2e/handsoff/internal/cluster/kube"
	"github.com/handsoff-e2e/handsoff/internal/cluster/pods"
)

// Site is where a recorder's pod goes.
type Site struct {
	Client  *kube.Client
	Host    cluster.Host
	Cluster cluster.Access
	// Namespace exists, and so does its default account.
	Namespace string
	Image     string
	// Architecture is the image's, or empty if that is not known.
	Architecture string
}

// greetingTimeout bounds one try at a recorder whose container runs.
const greetingTimeout = 15 * time.Second

// Deploy starts a recorder for the named operator, and returns once it is serving.
func Deploy(ctx context.Context, site Site, operator string, config Config) (remote *Remote, err error) {
	pod := site.pod("recorder-" + operator)
	if err := site.Client.Create(ctx, pod); err != nil {
		return nil, fmt.Errorf("creating the recorder's pod: %w", err)
	}
	group := &pods.Group{Client: site.Client.Typed, Name: pod.Name, Namespaces: []string{site.Namespace}, Log: site.Host.Logs.Open("recorder")}
	// The nodes may not be ready yet, which the provider waits for and tells of.
	err = group.Await(ctx, pods.Start{Elastic: true, Progress: site.Host.Progress, Done: func(ctx context.Context, found []corev1.Pod) error {
		if len(found) == 0 {
			return kube.Final(errors.New("its pod was deleted"))
		}
		if death := group.Death(ctx, found[0]); death != nil {
			return kube.Final(fmt.Errorf("%s; its log ends:\n%s", death.Detail, death.LogTail))
		}
		if !pods.Running(found[0]) {
			return errors.New("its pod does not run")
		}
		stream, err := dial(site.Client, pod)
		if apierrors.IsForbidden(err) {
			return kube.Final(err)
		} else if err != nil {
			return fmt.Errorf("forwarding a port to it: %w", err)
		}
		ctx, cancel := context.WithTimeout(ctx, greetingTimeout)
		defer cancel()
		remote, err = Attach(ctx, stream, config)
		return err
	}})
	if err != nil {
		return nil, fmt.Errorf("the recorder did not start in the cluster: %w", err)
	}
	return remote, nil
}

// pod meets the restricted Pod Security level, and has no credentials. It is never restarted, as its record would have a gap.
func (s Site) pod(name string) *corev1.Pod {
	container := corev1.Container{
		Name: "recorder", Image: s.Image, ImagePullPolicy: corev1.PullIfNotPresent,
		// A test binary needs its arguments to get as far as TakeOver.
		Args: os.Args[1:],
		Env:  []corev1.EnvVar{{Name: addressVariable, ValueFrom: &corev1.EnvVarSource{FieldRef: &corev1.ObjectFieldSelector{FieldPath: "status.podIP"}}}},
		Resources: corev1.ResourceRequirements{Requests: corev1.ResourceList{
			corev1.ResourceCPU: resource.MustParse("50m"), corev1.ResourceMemory: resource.MustParse("64Mi"),
		}},
		VolumeMounts: []corev1.VolumeMount{{Name: "cluster", MountPath: caDir, ReadOnly: true}},
		SecurityContext: &corev1.SecurityContext{
			AllowPrivilegeEscalation: new(false), ReadOnlyRootFilesystem: new(true), Capabilities: &corev1.Capabilities{Drop: []corev1.Capability{"ALL"}},
		},
	}
	security := &corev1.PodSecurityContext{RunAsNonRoot: new(true), SeccompProfile: &corev1.SeccompProfile{Type: corev1.SeccompProfileTypeRuntimeDefault}}
	// From 1.22 on, a pod may open low ports without privileges.
	if server, err := version.ParseGeneric(s.Cluster.Version); err == nil && server.AtLeast(version.MajorMinor(1, 22)) {
		security.Sysctls = []corev1.Sysctl{{Name: "net.ipv4.ip_unprivileged_port_start", Value: "0"}}
		container.Env = append(container.Env, corev1.EnvVar{Name: namesVariable, Value: "true"})
	}
	nodes := map[string]string{corev1.LabelOSStable: "linux"}
	if s.Architecture != "" {
		nodes[corev1.LabelArchStable] = s.Architecture
	}
	return &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{
			Namespace: s.Namespace, Name: name, Labels: map[string]string{pods.Label: name},
			Annotations: map[string]string{"cluster-autoscaler.kubernetes.io/safe-to-evict": "false"},
		},
		Spec: corev1.PodSpec{
			Containers: []corev1.Container{container}, SecurityContext: security, NodeSelector: nodes, RestartPolicy: corev1.RestartPolicyNever,
			AutomountServiceAccountToken: new(false), TerminationGracePeriodSeconds: new(int64(1)),
			Volumes: []corev1.Volume{{Name: "cluster", VolumeSource: corev1.VolumeSource{
				ConfigMap: &corev1.ConfigMapVolumeSource{LocalObjectReference: corev1.LocalObjectReference{Name: "kube-root-ca.crt"}},
			}}},
		},
	}
}
