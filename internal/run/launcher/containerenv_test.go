package launcher

import (
	"context"
	"testing"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"github.com/handsoff-e2e/handsoff/internal/cluster/kube"
	"github.com/handsoff-e2e/handsoff/internal/profile/workload"
)

// settings is a cluster with a ConfigMap and a Secret, both called ops/settings.
type settings struct{ client.Reader }

func (settings) Get(_ context.Context, key client.ObjectKey, into client.Object, _ ...client.GetOption) error {
	if key.String() != "ops/settings" {
		return apierrors.NewNotFound(corev1.Resource("secrets"), key.Name)
	}
	switch into := into.(type) {
	case *corev1.ConfigMap:
		into.Data = map[string]string{"LEVEL": "info"}
	case *corev1.Secret:
		into.Data = map[string][]byte{"password": []byte("swordfish")}
	}
	return nil
}

func envOf(t *testing.T, container string, overrides map[string]string) (map[string]string, error) {
	replaced := &workload.Replaced{Workload: kube.New("apps/v1", "Deployment", "ops", "op"), Pod: &corev1.PodTemplateSpec{}, Container: &corev1.Container{}}
	replaced.Pod.Labels = map[string]string{"app": "op"}
	NewWithT(t).Expect(yaml.UnmarshalStrict([]byte(container), replaced.Container)).To(Succeed())
	return containerEnv(t.Context(), settings{}, replaced, overrides)
}

func TestACommandGetsTheVariablesThatAKubeletWouldSet(t *testing.T) {
	NewWithT(t).Expect(envOf(t, `
envFrom: [{prefix: LOG_, configMapRef: {name: settings}}, {secretRef: {name: absent, optional: true}}]
env:
  - {name: NAMESPACE, valueFrom: {fieldRef: {fieldPath: metadata.namespace}}}
  - {name: APP, valueFrom: {fieldRef: {fieldPath: "metadata.labels['app']"}}}
  - {name: PASSWORD, valueFrom: {secretKeyRef: {name: settings, key: password}}}
  - {name: OPTIONAL, valueFrom: {secretKeyRef: {name: settings, key: absent, optional: true}}}
  - {name: REGION, valueFrom: {secretKeyRef: {name: absent, key: region}}}
  - {name: GOMAXPROCS, valueFrom: {resourceFieldRef: {resource: limits.cpu}}}
  - {name: URL, value: "$(APP).$(NAMESPACE).$(REGION) $$(APP) $(UNKNOWN)"}
  - {name: HOME, value: /home/nonroot}
  - {name: KUBERNETES_SERVICE_HOST, value: api.example}
`, map[string]string{"REGION": "north"})).To(Equal(map[string]string{
		"LOG_LEVEL": "info", "NAMESPACE": "ops", "APP": "op", "PASSWORD": "swordfish", "REGION": "north", "URL": "op.ops.north $(APP) $(UNKNOWN)",
	}))
}

func TestAVariableWithNoSourceIsNamed(t *testing.T) {
	for container, message := range map[string]string{
		"{name: manager, env: [{name: A, valueFrom: {secretKeyRef: {name: absent, key: a}}}]}":      `the variable A of container manager: secrets "absent" not found; set it in`,
		"{name: manager, env: [{name: A, valueFrom: {configMapKeyRef: {name: settings, key: a}}}]}": `its source has no key "a"`,
		"{name: manager, envFrom: [{secretRef: {name: absent}}]}":                                   `the envFrom of container manager: secrets "absent" not found`,
	} {
		NewWithT(t).Expect(envOf(t, container, nil)).Error().To(MatchError(ContainSubstring(message)))
	}
}
