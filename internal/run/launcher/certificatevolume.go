package launcher

import (
	"bytes"
	"context"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/handsoff-e2e/handsoff/internal/base/yamlfile"
	"github.com/handsoff-e2e/handsoff/internal/cluster/kube"
	"github.com/handsoff-e2e/handsoff/internal/ledger"
	"github.com/handsoff-e2e/handsoff/internal/profile/workload"
	"github.com/handsoff-e2e/handsoff/internal/run/fixture"
)

// certificateVolume is a Secret that the container mounts, and that may hold its certificate.
type certificateVolume struct {
	path   string
	secret client.ObjectKey
}

// certificateVolumes passes over the Secrets that are shipped with something else in them.
func certificateVolumes(replaced *workload.Replaced, shipped []yamlfile.Object) (found []certificateVolume) {
	if replaced == nil {
		return nil
	}
	for _, mount := range replaced.Container.VolumeMounts {
		for _, volume := range replaced.Pod.Spec.Volumes {
			if volume.Name != mount.Name || volume.Secret == nil || mount.SubPath != "" {
				continue
			}
			secret := client.ObjectKey{Namespace: replaced.Workload.GetNamespace(), Name: volume.Secret.SecretName}
			if !slices.ContainsFunc(shipped, func(object yamlfile.Object) bool {
				return object.GetKind() == "Secret" && client.ObjectKeyFromObject(object) == secret && holdsOtherData(object.Unstructured)
			}) {
				found = append(found, certificateVolume{path: path.Clean(mount.MountPath), secret: secret})
			}
		}
	}
	return found
}

// MountsAsCertificate reports whether the object is a Secret from which the command may take its certificate.
func (c *Command) MountsAsCertificate(object ledger.Ref) bool {
	return object.IsSecret() && slices.ContainsFunc(c.webhook.volumes, func(volume certificateVolume) bool {
		return volume.secret == client.ObjectKey{Namespace: object.Namespace, Name: object.Name}
	})
}

func holdsOtherData(secret *unstructured.Unstructured) bool {
	data, _ := secret.Object["data"].(map[string]any)
	plain, _ := secret.Object["stringData"].(map[string]any)
	return len(data)+len(plain) > 0 && data[corev1.TLSCertKey] == nil && plain[corev1.TLSCertKey] == nil
}

// followSecrets is the kubelet of an operator that manages its own certificate. Such a one writes it to the Secret
// that it mounts, and its CA into the configurations. It returns when done is closed.
func (s *webhookServer) followSecrets(ctx context.Context, factory *fixture.Factory, done <-chan struct{}) {
	for len(s.volumes) > 0 {
		current, _ := os.ReadFile(filepath.Join(s.certDir(), corev1.TLSCertKey))
		if own := s.ownCertificate(ctx, factory.Client); own != nil && !bytes.Equal(own.Data[corev1.TLSCertKey], current) {
			factory.Secrets.Add(string(own.Data[corev1.TLSPrivateKeyKey]))
			_ = writeFiles(s.certDir(), own.Data) // Without it the webhooks do not answer, which the run reports.
		}
		select {
		case <-done:
			return
		case <-time.After(lookInterval):
		}
	}
}

// ownCertificate returns the first of the mounted Secrets into which anyone but the harness has put a certificate, or nil.
func (s *webhookServer) ownCertificate(ctx context.Context, cluster client.Reader) *corev1.Secret {
	wroteIt := func(entry metav1.ManagedFieldsEntry) bool {
		return entry.Manager != kube.Manager && entry.FieldsV1 != nil && strings.Contains(entry.FieldsV1.GetRawString(), `"f:`+corev1.TLSCertKey+`"`)
	}
	for _, volume := range s.volumes {
		secret := &corev1.Secret{}
		if cluster.Get(ctx, volume.secret, secret) == nil && slices.ContainsFunc(secret.ManagedFields, wroteIt) {
			return secret
		}
	}
	return nil
}
