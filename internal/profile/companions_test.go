package profile

import (
	"testing"

	. "github.com/onsi/gomega"
)

func TestCompanionsCarryTheLabelsThatTheFilterReads(t *testing.T) {
	writeFiles(t, map[string]string{"sample.yaml": configMap + "---\n{apiVersion: v1, kind: Secret, metadata: {name: password}}"})
	g, filtered := NewWithT(t), minimal+"    filter: {labels: team=a}\n"
	p, err := loadText(t, filtered, Overrides{})
	g.Expect(err).To(Succeed())
	g.Expect(p.Watches[0].Control.Companions[0].GetLabels()).To(BeEmpty())

	p, err = loadText(t, filtered+"    labelCompanions: true", Overrides{})
	g.Expect(err).To(Succeed())
	for _, draft := range append(p.Watches[0].Decoys, p.Watches[0].Control) {
		value, hasIt := draft.Object.GetLabels()["team"]
		theirs, haveIt := draft.Companions[0].GetLabels()["team"]
		g.Expect(theirs).To(Equal(value))
		g.Expect(haveIt).To(Equal(hasIt))
	}
	g.Expect(loadText(t, minimal+"    labelCompanions: true", Overrides{})).Error().To(MatchError(ContainSubstring("needs a filter with `labels`")))
}

func TestABindingForAnotherAccountIsNoticed(t *testing.T) {
	for subject, says := range map[string]OmegaMatcher{
		"name: default, namespace: default": BeEmpty(),
		"name: default, namespace: system":  HaveSuffix("op runs as default/default; set `operator.namespace: system`"),
		"name: other, namespace: default":   HaveSuffix("is for the ServiceAccount default/other, and op runs as default/default"),
	} {
		writeFiles(t, map[string]string{"binding.yaml": "{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRoleBinding, metadata: {name: op}, " +
			"roleRef: {kind: ClusterRole, name: view}, subjects: [{kind: ServiceAccount, " + subject + "}]}"})
		p, err := loadText(t, "operator: {command: [sh], manifests: [deploy.yaml, binding.yaml]}\nwatches: [{sample: sample.yaml}]", Overrides{})
		g := NewWithT(t)
		g.Expect(err).To(Succeed())
		g.Expect(p.StrayBinding()).To(says, subject)
	}
}

func TestMistakesUnderPodsAndFieldsAreNamed(t *testing.T) {
	for text, says := range map[string]string{
		"pods: [{selector: 'a b'}]":                     "pods[0].selector: ",
		"pods: [{labels: {'a b': c}}]":                  `"a b" cannot be a key`,
		"pods: [{annotations: {a: {field: /version}}}]": "pods[0].annotations.a: give a text, or",
		"pods: [{log: up}]\ncluster: {node: none}":      "no pod runs",
		"    fields: [{path: /data/v}]":                 "watches[0].fields[0]: ",
	} {
		_, err := load(t, minimal+text)
		NewWithT(t).Expect(err).To(MatchError(ContainSubstring(says)), text)
	}
}
