package profile

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/handsoff-e2e/handsoff/internal/profile/workload"
)

func loadUpgrade(t *testing.T, operator string) (*Profile, error) {
	writeFiles(t, map[string]string{
		"role.yaml":                  "{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: op}}",
		"named/Chart.yaml":           "{apiVersion: v2, name: named, version: 1.0.0}",
		"named/templates/op.yaml":    deployment,
		"named/templates/named.yaml": "{apiVersion: v1, kind: ConfigMap, metadata: {name: {{ .Release.Name }} }}",
		"named/templates/hook.yaml": `{{ with .Values.hook }}{apiVersion: batch/v1, kind: Job, metadata: {name: crds, annotations: {helm.sh/hook: "{{ . }}"}},
  spec: {template: {spec: {restartPolicy: Never, containers: [{name: a, image: a}]}}}}{{ end }}`,
	})
	return loadText(t, "name: op\n"+operator+"\nwatches: [{sample: sample.yaml}]", Overrides{})
}

func earlierRelease(t *testing.T, operator string) Operator {
	t.Helper()
	p, err := loadUpgrade(t, operator)
	NewWithT(t).Expect(err).To(Succeed())
	NewWithT(t).Expect(checkBySchema(operator + "\nwatches: [{sample: sample.yaml}]")).To(Succeed())
	return *p.Operator.UpgradeFrom
}

func managerImage(t *testing.T, operator Operator) string {
	pod, err := workload.Read(operator.Objects[0].Unstructured)
	NewWithT(t).Expect(err).To(Succeed())
	return pod.Spec.Containers[0].Image
}

func TestAnEarlierReleaseTakesTheKeysThatItLeavesOut(t *testing.T) {
	g := NewWithT(t)
	earlier := earlierRelease(t, "operator: {command: [sh], env: {A: b}, rbac: role.yaml, upgradeFrom: {command: [env]}}")
	g.Expect(earlier).To(And(
		HaveField("Name", "op-earlier"), HaveField("Precedes", "op"), HaveField("Command", []string{"env"}),
		HaveField("Env", map[string]string{"A": "b"}), HaveField("RBAC", HaveLen(1))))

	earlier = earlierRelease(t, "operator: {command: [sh], env: {A: b, VERSION: 2}, upgradeFrom: {name: old, env: {A: b}}}")
	g.Expect(earlier).To(And(HaveField("Name", "old"), HaveField("Command", []string{"sh"}), HaveField("Env", map[string]string{"A": "b"})))

	earlier = earlierRelease(t, "operator: {command: [sh], manifests: deploy.yaml, namespace: ops, webhooks: false, upgradeFrom: {command: [env]}}")
	g.Expect(earlier.Replaces).To(And(HaveField("Borrowed", false), HaveField("Webhooks", false)))
	g.Expect(earlier.Objects[0].GetNamespace()).To(Equal("ops"))
}

func TestAnEarlierReleaseInPodsKeepsItsOwnImage(t *testing.T) {
	const current = "operator: {manifests: deploy.yaml, images: {manager: new}, "
	g := NewWithT(t)
	g.Expect(managerImage(t, earlierRelease(t, current+"upgradeFrom: {images: {manager: old}}}"))).To(Equal("old"))
	g.Expect(managerImage(t, earlierRelease(t, current+"upgradeFrom: {manifests: deploy.yaml}}"))).To(Equal("controller:latest"))
	g.Expect(managerImage(t, earlierRelease(t, current+"upgradeFrom: {env: {GATE: off}}}"))).To(Equal("new"))

	p, err := loadUpgrade(t, "operator: {command: [sh], upgradeFrom: {manifests: deploy.yaml}}")
	g.Expect(p, err).To(HaveField("Cluster.Provider", Kind))
}

func TestTwoReleasesOfAChartHaveOneReleaseName(t *testing.T) {
	for operator, release := range map[string]string{
		"operator: {helm: named, upgradeFrom: {name: old, helm: named}}":                                       "op",
		"operator: {helm: {chart: named, release: shop}, upgradeFrom: {helm: named}}":                          "shop",
		`operator: {helm: {chart: named, set: {hook: "pre-install,pre-upgrade"}}, upgradeFrom: {helm: named}}`: "op",
	} {
		var names []string
		for _, object := range earlierRelease(t, operator).Objects {
			names = append(names, object.GetKind()+" "+object.GetName())
		}
		NewWithT(t).Expect(names).To(ContainElement("ConfigMap "+release), operator)
	}
}

func TestAnUpgradeThatCannotWorkIsRefusedWithItsLine(t *testing.T) {
	const command = "operator:\n  command: [sh]\n"
	for operator, says := range map[string]string{
		command + "  upgradeFrom: {name: old}":                                          ":4: operator.upgradeFrom: it would run the same release",
		command + "  upgradeFrom:\n    command: [sh]\n    build: [env]":                 ":6: operator.upgradeFrom.build: both releases have one command",
		command + "  upgradeFrom:\n    command: [./absent]":                             ":5: operator.upgradeFrom.command: ",
		command + "  upgradeFrom:\n    images: {a: b}":                                  ":5: operator.upgradeFrom.images: it is for an operator in pods",
		command + "  upgradeFrom:\n    command: [env]\n    workload: op":                ":6: operator.upgradeFrom.workload: it needs `manifests`",
		command + "  upgradeFrom:\n    command: [env]\n    upgradeFrom: {env: {}}":      ":6: operator.upgradeFrom.upgradeFrom: a run has one upgrade",
		command + "neighbours:\n  - command: [sh]\n    upgradeFrom: {command: env}":     ":6: neighbours[0].upgradeFrom: only the operator under test",
		command + "  upgradeFrom: {manifests: deploy.yaml}\ncluster: {provider: local}": ":4: this operator runs in a pod",

		"operator:\n  helm: {chart: named, set: {hook: pre-install}}\n  upgradeFrom: {helm: named}": ":4: operator.upgradeFrom: the chart's hook Job crds",
	} {
		_, err := loadUpgrade(t, operator)
		NewWithT(t).Expect(err).To(MatchError(ContainSubstring(says)), operator)
	}

	_, err := load(t, command+"  upgradeFrom: {command: env}\nwatches: [{sample: sample.yaml, filter: {names: one, namespaces: default}}]")
	NewWithT(t).Expect(err).To(MatchError(ContainSubstring(":3: operator.upgradeFrom: no upgrade can be tried")))
}

func TestTheSchemaAllowsOneUpgrade(t *testing.T) {
	for _, text := range []string{
		minimal + "neighbours: [{command: sh, upgradeFrom: {command: sh}}]",
		watches + "operator: {command: sh, upgradeFrom: {command: sh, upgradeFrom: {command: sh}}}",
	} {
		NewWithT(t).Expect(checkBySchema(text)).To(MatchError(ContainSubstring("'upgradeFrom' not allowed")))
	}
}
