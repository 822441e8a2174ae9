package validate

import (
	"os"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/handsoff-e2e/handsoff/internal/profile"
)

const (
	kettleCRD = `
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: kettles.tea.example}
spec:
  group: tea.example
  scope: Namespaced
  names: {plural: kettles, kind: Kettle}
  versions:
    - name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec:
              type: object
              required: [colour, litres]
              x-kubernetes-validations: [{rule: self.litres < 3, message: it would spill}]
              properties:
                colour: {type: string, pattern: '^[a-z0-9-]+$'}
                litres: {type: integer, default: 1}
---
`
	defaulter = `
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata: {name: defaulter}
webhooks: [{name: a.tea.example, clientConfig: {url: "https://127.0.0.1:1"}, rules: [{apiGroups: [tea.example]}]}]
`
	configMap = "{apiVersion: v1, kind: ConfigMap, metadata: {name: a}}"
	shipping  = "operator: {command: [sh], manifests: [more.yaml]}"
	upgraded  = "operator: {command: [sh], manifests: [more.yaml], upgradeFrom: "
	withSetup = "operator: {command: [sh]}\nsetup: [more.yaml]"
	withRBAC  = "operator: {command: [sh], rbac: [more.yaml]}"
)

func kettle(version, spec string) string {
	return "{apiVersion: tea.example/" + version + ", kind: Kettle, metadata: {name: a}, spec: " + spec + "}"
}

func binding(kind, namespace string) string {
	return "{apiVersion: rbac.authorization.k8s.io/v1, kind: " + kind + ", metadata: {name: a}, roleRef: {kind: ClusterRole, name: a}, " +
		"subjects: [{kind: ServiceAccount, name: a, namespace: '" + namespace + "'}]}"
}

func deployment(optional string) string {
	return "{apiVersion: apps/v1, kind: Deployment, metadata: {name: a}, spec: {template: {spec: {containers: [{name: main, " +
		"env: [{name: KEY, valueFrom: {secretKeyRef: {name: licence, key: text, optional: " + optional + "}}}]}]}}}}"
}

func TestWhatTheServerIsCertainToRefuseIsRefusedWithoutIt(t *testing.T) {
	const monitor = "{apiVersion: monitoring.example/v1, kind: Monitor, metadata: {name: a}}"
	const oldCronJob = "{apiVersion: batch/v1beta1, kind: CronJob, metadata: {name: a}}"
	for name, each := range map[string]struct{ head, more, sample, refusal string }{
		"a subject with no namespace":     {withRBAC, binding("ClusterRoleBinding", ""), configMap, "more.yaml:1: the API server would refuse ClusterRoleBinding a: subjects[0].namespace: Required"},
		"a subject with one":              {withRBAC, binding("ClusterRoleBinding", "tea"), configMap, ""},
		"a subject in the binding's":      {withRBAC, binding("RoleBinding", ""), configMap, ""},
		"a kind with no CRD":              {withSetup, monitor, configMap, "Monitor.monitoring.example is not built in"},
		"one that a run leaves out":       {shipping, monitor, configMap, ""},
		"one in a cluster that is reused": {withSetup + "\ncluster: {provider: kind, reuse: mine}", monitor, configMap, ""},
		"one that the operator ships":     {shipping + "\nsetup: [sample.yaml]", kettleCRD, kettle("v1", "{colour: red}"), ""},
		"an API that is gone":             {withSetup, oldCronJob, configMap, "does not serve that kind as batch/v1beta1"},
		"one that is not gone yet":        {withSetup + "\ncluster: {version: '1.24'}", oldCronJob, configMap, ""},
		"text for a number":               {withSetup, "{apiVersion: apps/v1, kind: Deployment, metadata: {name: a}, spec: {replicas: two}}", configMap, "spec.replicas"},
		"a label with a space":            {withSetup, configMap, "{apiVersion: v1, kind: Secret, metadata: {name: a, labels: {a: b c}}}", "metadata.labels: Invalid value"},
		"a valid custom resource":         {withSetup, kettleCRD, kettle("v1", "{colour: $(NAME), unknown: pruned, litres: null}"), ""},
		"a version that is not served":    {withSetup, kettleCRD, kettle("v2", "{colour: red}"), "serves no version v2"},
		"a missing field":                 {withSetup, kettleCRD, kettle("v1", "{}"), "sample.yaml:1: the API server would refuse Kettle a-<id>: spec.colour: Required"},
		"one that a webhook may fill in":  {shipping, kettleCRD + defaulter, kettle("v1", "{}"), ""},
		"a broken rule":                   {withSetup, kettleCRD, kettle("v1", "{colour: red, litres: 3}"), "it would spill"},
		"an invalid companion":            {withSetup, kettleCRD, configMap + "\n---\n" + kettle("v1", "{colour: Red}"), "spec.colour: Invalid value"},
		"a variable with no source":       {shipping, deployment("false"), configMap, "takes variables from the Secret licence"},
		"one that is optional":            {shipping, deployment("true"), configMap, ""},
		"one that the profile sets":       {"operator: {command: [sh], manifests: [more.yaml], env: {KEY: a}}", deployment("false"), configMap, ""},

		"an earlier release with the same CRD": {upgraded + "{command: [env]}}", kettleCRD, kettle("v1", "{colour: red}"), ""},
		"one that ships no CRD":                {upgraded + "{command: [env], rbac: []}}", kettleCRD, kettle("v1", "{colour: red}"), "p.yaml:1: the earlier release can be given no sample"},
	} {
		t.Run(name, func(t *testing.T) {
			g := NewWithT(t)
			t.Chdir(t.TempDir())
			for file, text := range map[string]string{"p.yaml": each.head + "\nwatches: [{sample: sample.yaml}]", "more.yaml": each.more, "sample.yaml": each.sample} {
				g.Expect(os.WriteFile(file, []byte(text), 0o644)).To(Succeed())
			}
			if _, err := Load("p.yaml", profile.Options{}); each.refusal == "" {
				g.Expect(err).To(Succeed())
			} else {
				g.Expect(err).To(MatchError(ContainSubstring(each.refusal)))
			}
		})
	}
}
