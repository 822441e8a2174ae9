package test

import (
	"fmt"
	"testing"

	. "github.com/onsi/gomega"
)

// fromRelease1 runs the same command as an earlier release.
const fromRelease1 = `upgradeFrom: {env: {RELEASE: "1"}}`

// from is an earlier release with other habits.
func from(with string) string {
	return fmt.Sprintf(`upgradeFrom: {command: [faulty, "--with=%s", %s]}`, with, labelFlag)
}

func upgradeCases() caseTable {
	fails := func(s scenario, check, says string) testCase {
		return testCase{scenario: s, args: only("upgrade"), code: 1, expect: func(r *run) {
			r.Expect(r.report.with("fail", "error", "inconclusive")).To(ConsistOf(check))
			r.Expect(r.report.check(check).messages()).To(MatchRegexp(says))
		}}
	}
	inconclusive := func(s scenario, says string) testCase {
		return testCase{scenario: s, args: only("upgrade,scope/created"), code: 3, expect: func(r *run) {
			r.Expect(r.report.with("inconclusive")).To(ConsistOf("upgrade/decoys", "upgrade/workloads"))
			r.Expect(r.report.with("pass")).To(ContainElement("scope/created"))
			r.Expect(r.report.Reason).To(MatchRegexp(says))
		}}
	}
	return caseTable{
		"hashes its release into the pod template": fails(
			scenario{with: "hashes-its-release", operator: fromRelease1}, "upgrade/workloads",
			`from faulty-earlier, faulty rolled Deployment \S+ by changing spec.template.metadata.annotations\[demo/checksum]`),
		"remakes its workload": fails(
			scenario{with: "remakes-for-its-release", operator: fromRelease1}, "upgrade/workloads", "faulty deleted Deployment"),
		"has a wider filter": fails(
			scenario{flags: "--name=sample-*", operator: from("")}, "upgrade/decoys", "is outside the filter, and faulty wrote to it"),
		"labels its workload with its release": {
			scenario: scenario{with: "labels-its-release", operator: fromRelease1}, args: only("upgrade,restart/unchanged"),
			expect: func(r *run) {
				r.Expect(r.report.with("pass")).To(ContainElements("upgrade/decoys", "upgrade/workloads", "restart/unchanged"))
				r.Expect(r.report.check("upgrade/workloads").Summary).To(HavePrefix("it took over 2 workloads from faulty-earlier"))
			},
		},
		"rolls at any start": {
			scenario: scenario{with: "hashes-its-process", operator: fromRelease1}, args: only("upgrade,restart/unchanged"), code: 1,
			expect: func(r *run) {
				r.Expect(r.report.with("fail")).To(ConsistOf("restart/unchanged"))
				r.Expect(r.report.check("upgrade/workloads").Summary).To(ContainSubstring("after a plain restart"))
			},
		},
		"tidies up after a release that had no filter": {
			scenario: scenario{with: "tidies-up", operator: from("ignores-filter,signs-foreign")}, args: only("upgrade,scope/preexisting,scope/bystanders"),
			expect: func(r *run) {
				r.Expect(r.report.with("pass")).To(ContainElements("upgrade/decoys", "scope/preexisting", "scope/bystanders"))
				r.Expect(r.report.check("upgrade/workloads").Verdict).To(Equal("skip"))
				r.Expect(r.artifact("logs/faulty-earlier.log")).To(ContainSubstring("handsoff injected"), "its write to kube-system is refused")
			},
		},
		"has a fault that its earlier release had too": {
			scenario: scenario{with: "on-first-list", operator: from("ignores-filter")}, args: only("upgrade,scope/preexisting"), code: 1,
			expect: func(r *run) { r.Expect(r.report.with("fail")).To(ContainElement("scope/preexisting")) },
		},
		"follows a release that exits": inconclusive(
			scenario{operator: from("exits")}, `(?s)faulty-earlier did not keep running.*no licence file`),
		"follows a release whose writes are refused": inconclusive(
			scenario{operator: from("is-always-refused"), limits: "timeout: 10s"}, `faulty-earlier's work on .* does not get through: .* 422`),
	}
}

func TestEachReleaseOfACommandHasItsOwnCRDsRolesAndWebhooks(t *testing.T) {
	t.Parallel()
	r := asShipped{with: "defaulting-webhook", bare: true, values: "conversion: true", operator: onAFreePort + `, upgradeFrom: {
  command: [faulty, --with=defaulting-webhook, --resource=widgets.v1.demo.example, --labels=$(SELECTOR)], manifests: [earlier.yaml]}`}.
		prepare(t, "--only", "upgrade,scope/preexisting,rbac")
	r.write("earlier.yaml", earlierManifests)
	r.finish(0)
	r.Expect(r.report.with("pass")).To(ContainElements("upgrade/decoys", "scope/preexisting", "rbac/refused"))
	r.Expect(r.artifact("ledger.jsonl")).To(ContainSubstring(`{"operator":"faulty-earlier","verb":"patch"`))
	r.Expect(r.artifact("ledger.jsonl")).To(And(ContainSubstring(`"grant":{`), Not(MatchRegexp(`"grant":\{[^\n]*cluster-admin`))))
	r.expectNoCredentialInTheArtifacts()
}

// earlierManifests give the account of testdata/shipped a role, and the API server a webhook, that the chart no longer has.
const earlierManifests = `
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: widgets.demo.example}
spec:
  group: demo.example
  scope: Namespaced
  names: {plural: widgets, kind: Widget}
  versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: earlier}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: cluster-admin}
subjects: [{kind: ServiceAccount, name: faulty, namespace: ops}]
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: faulty}
spec:
  template:
    metadata: {labels: {app: faulty}}
    spec:
      serviceAccountName: faulty
      containers: [{name: manager, image: "faulty:1", env: [{name: SELECTOR, value: demo/managed=true}, {name: POD_IP, value: 127.0.0.1}]}]
---
apiVersion: v1
kind: Service
metadata: {name: earlier}
spec: {selector: {app: faulty}, ports: [{port: 443, targetPort: 9443}]}
---
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata: {name: earlier}
webhooks:
  - name: earlier.demo.example
    admissionReviewVersions: [v1]
    sideEffects: None
    clientConfig: {service: {name: earlier, namespace: ops}}
    rules: [{operations: [CREATE, UPDATE], apiGroups: [demo.example], apiVersions: [v1], resources: [widgets]}]
`
