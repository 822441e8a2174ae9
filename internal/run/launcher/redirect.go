package launcher

import (
	"path"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/handsoff-e2e/handsoff/internal/profile/workload"
	"github.com/handsoff-e2e/handsoff/internal/record/podrecorder"
	"github.com/handsoff-e2e/handsoff/internal/record/recorder"
)

const (
	// accountDir is where every client library looks for its token and the CA.
	accountDir    = "/var/run/secrets/kubernetes.io/serviceaccount"
	accountVolume = "handsoff-account"
	caAnnotation  = "handsoff.test/ca"
)

// redirect makes the recorder a pod's API server. The pod keeps its own account, and is given
// no other CA, so that a client which finds the real server fails instead of going unrecorded.
func redirect(pod *corev1.PodTemplateSpec, endpoint recorder.Endpoint, accountAutomounts bool) {
	metav1.SetMetaDataAnnotation(&pod.ObjectMeta, caAnnotation, string(endpoint.CA))
	address := endpoint.Address.Addr().String()
	pod.Spec.HostAliases = slices.Insert(pod.Spec.HostAliases, 0, corev1.HostAlias{IP: address, Hostnames: podrecorder.Names})
	pod.Spec.Volumes = append(pod.Spec.Volumes, account())

	automounts := accountAutomounts
	if pod.Spec.AutomountServiceAccountToken != nil {
		automounts = *pod.Spec.AutomountServiceAccountToken
	}
	for _, container := range workload.Containers(pod) {
		workload.SetVariable(container, "KUBERNETES_SERVICE_HOST", address)
		workload.SetVariable(container, "KUBERNETES_SERVICE_PORT", strconv.Itoa(int(endpoint.Address.Port())))
		others := slices.DeleteFunc(slices.Clone(container.VolumeMounts), mountsAccount)
		// A container that was meant to have no token gets none.
		if automounts || len(others) < len(container.VolumeMounts) {
			container.VolumeMounts = append(others, corev1.VolumeMount{Name: accountVolume, MountPath: accountDir, ReadOnly: true})
		}
	}
}

func mountsAccount(mount corev1.VolumeMount) bool {
	return strings.TrimPrefix(path.Clean(mount.MountPath), "/var") == strings.TrimPrefix(accountDir, "/var")
}

// account is the volume that admission would add, with the recorder's CA. That comes from an annotation, so no other object is needed.
func account() corev1.Volume {
	field := func(file, path string) corev1.DownwardAPIVolumeFile {
		return corev1.DownwardAPIVolumeFile{Path: file, FieldRef: &corev1.ObjectFieldSelector{FieldPath: path}}
	}
	return corev1.Volume{Name: accountVolume, VolumeSource: corev1.VolumeSource{Projected: &corev1.ProjectedVolumeSource{Sources: []corev1.VolumeProjection{
		// The API server extends a token of just this life, for clients that never reload it.
		{ServiceAccountToken: &corev1.ServiceAccountTokenProjection{Path: "token", ExpirationSeconds: new(int64(3607))}},
		{DownwardAPI: &corev1.DownwardAPIProjection{Items: []corev1.DownwardAPIVolumeFile{
			field("namespace", "metadata.namespace"), field("ca.crt", "metadata.annotations['"+caAnnotation+"']"),
		}}},
	}}}}
}
