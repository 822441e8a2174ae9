package test

import (
	"fmt"
	"testing"

	. "github.com/onsi/gomega"
)

func TestATokenSecretIsFilledAndItsTokenReachesNoArtifact(t *testing.T) {
	t.Parallel()
	s := scenario{with: "secret-token-in-annotation", more: "setup: [token.yaml]"}
	r := prepare(t, s.profile(), "--only", "scope/created")
	r.write("token.yaml", `{apiVersion: v1, kind: ServiceAccount, metadata: {name: robot, namespace: default}}
---
{apiVersion: v1, kind: Secret, type: kubernetes.io/service-account-token,
  metadata: {name: robot-token, namespace: default, annotations: {kubernetes.io/service-account.name: robot}}}`)
	r.finish(0)
	r.Expect(r.artifact("logs/faulty.log")).To(ContainSubstring("got the token"))
	// This is how a JWT starts, in base64.
	r.expectNoArtifactToHold("ZXlKaGJHY2")
}

func TestATokenSecretFromADumpStaysAlthoughItsAccountIsMissing(t *testing.T) {
	t.Parallel()
	s := secrets("")
	s.more = "bystanders: [saved.yaml]"
	r := prepare(t, s.profile(), "--only", "scope/bystanders")
	r.write("saved.yaml", `{apiVersion: v1, kind: Secret, type: kubernetes.io/service-account-token, metadata: {name: saved, namespace: ci,
  annotations: {kubernetes.io/service-account.name: robot, kubernetes.io/service-account.uid: 6f1c2a10-0000-4000-8000-000000000003}}}`)
	r.finish(0)
	const version = `"version":\{"object":\{"resource":"secrets","namespace":"ci","name":"saved"\}`
	r.Expect(r.artifact("ledger.jsonl")).To(MatchRegexp(version))
	r.Expect(r.artifact("ledger.jsonl")).NotTo(MatchRegexp(version + `.*"deleted":true`))
}

func TestAClassInSetupMayFollowItsClaim(t *testing.T) {
	t.Parallel()
	r := prepare(t, scenario{more: "setup: [storage.yaml]"}.profile(), "--only", "scope/created")
	manifests := `{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data, namespace: default},
  spec: {storageClassName: fast, accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}`
	// These give the simulated provisioner the time to make the class itself.
	for i := range 20 {
		manifests += fmt.Sprintf("\n---\n{apiVersion: v1, kind: ConfigMap, metadata: {name: between-%d, namespace: default}}", i)
	}
	r.write("storage.yaml", manifests+`
---
{apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: fast}, provisioner: example.test/disks}`)
	r.finish(0)
}

func TestACRDIsServedAlthoughItsCABundleIsAPlaceholder(t *testing.T) {
	t.Parallel()
	s := scenario{flags: labelFlag + " --resource=widgets.v1.demo.example", watches: "{sample: widget.yaml, " + labelFilter + "}"}
	s.more = "setup: [converted.yaml]"
	r := prepare(t, s.profile(), "--only", "scope/created")
	r.write("converted.yaml", `apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: widgets.demo.example}
spec:
  group: demo.example
  scope: Namespaced
  names: {plural: widgets, kind: Widget}
  versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}]
  conversion:
    strategy: Webhook
    webhook:
      conversionReviewVersions: [v1]
      clientConfig: {caBundle: Cg==, service: {name: converter, namespace: default}}`)
	r.finish(0)
	r.Expect(r.report.with("pass")).To(ConsistOf("scope/created"))
}
