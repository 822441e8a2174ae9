package profile

import (
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/handsoff-e2e/handsoff/internal/base/yamlfile"
)

var shippedFiles = map[string]string{
	"other.yaml": strings.Replace(deployment, "name: op", "name: other", 1),
	"role.yaml":  "{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: op}}",
	"crd.yaml": "{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: widgets.demo.example}, " +
		"spec: {group: demo.example, names: {kind: Widget}}}",
	"hook.yaml": "{apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingWebhookConfiguration, metadata: {name: op}, " +
		"webhooks: [{name: a.example, clientConfig: {service: {namespace: default, name: op}}}]}",
}

const (
	besideOne = watches + "operator:\n  command: [sh]\n  manifests: [deploy.yaml, hook.yaml]\n"
	besideTwo = watches + "operator:\n  command: [sh]\n  manifests: [deploy.yaml, other.yaml]\n"
)

func TestACommandThatCannotReplaceAContainerIsRefusedWithItsLineAndCause(t *testing.T) {
	for text, message := range map[string]string{
		besideTwo:                               "p.yaml:3: operator.command: it ships several workloads; name the one that the command replaces with `workload`: op, other",
		besideTwo + "  workload: opp":           `p.yaml:5: operator.workload: it ships no workload "opp"; its workloads are op, other`,
		besideOne + "  container: main":         `p.yaml:5: operator.container: op has no container "main"; its containers are manager, proxy`,
		besideOne + "  rbac: [role.yaml]":       "p.yaml:5: operator.rbac: it is for a command with no manifests",
		besideOne + "  images: {manager: mine}": "p.yaml:5: operator.images: it is for an operator in pods",
		besideOne + "cluster: {provider: kind}": "p.yaml:3: operator.command: it ships webhooks, and only the local cluster's API server can call",
		inPod + "  workload: op":                "p.yaml:4: operator.workload: it is for a command beside",
		inPod + "  inClusterConfig: false":      "p.yaml:4: operator.inClusterConfig: it is for a command",

		besideOne + "neighbours: [{command: [sh], workload: op}]": "p.yaml:5: neighbours[0].workload: operator already runs in place of that container",
		minimal + "neighbours: [{command: [sh], workload: op}]":   "p.yaml:5: neighbours[0].workload: it needs `manifests`",
	} {
		t.Run(message, func(t *testing.T) {
			_, err := loadBeside(t, text, shippedFiles)
			NewWithT(t).Expect(err).To(And(MatchError(ContainSubstring(message)), Satisfy(yamlfile.IsError)))
		})
	}
}

func TestACommandBesideManifestsRunsOnTheLocalClusterWithTheirRoles(t *testing.T) {
	g := NewWithT(t)
	p, err := loadBeside(t, watches+"operator: {command: [sh], manifests: [deploy.yaml, other.yaml, role.yaml], workload: op}\n"+
		"neighbours: [{command: [sh], workload: other}]", shippedFiles)
	g.Expect(err).To(Succeed())
	g.Expect(p.Cluster.Provider).To(Equal(Local))
	g.Expect(p.Operators()).To(HaveEach(HaveField("InCluster()", false)))
	g.Expect(p.Operator.RBAC).To(HaveExactElements(HaveField("GetKind()", "ClusterRole")))
	g.Expect(p.Neighbours[0].Replaces.Borrowed).To(BeTrue())

	g.Expect(loadBeside(t, besideOne+"  webhooks: false\ncluster: {provider: kind}", shippedFiles)).Error().To(Succeed())
}

func TestACommandGetsTheInClusterConfigUnlessItDeclines(t *testing.T) {
	for text, kubeconfigOnly := range map[string]bool{
		minimal:                                false,
		besideOne:                              false,
		besideOne + "  inClusterConfig: false": true,
		watches + "operator: {command: [sh], inClusterConfig: false}": true,
	} {
		NewWithT(t).Expect(loadBeside(t, text, shippedFiles)).To(HaveField("Operator.KubeconfigOnly", kubeconfigOnly), text)
	}
}

func TestBesideACommandNoHookDefinesAKindAndWhatOnlyAHookNeedsIsDropped(t *testing.T) {
	chart := map[string]string{
		"chart/templates/deploy.yaml": deployment,
		"chart/templates/job.yaml":    "{apiVersion: batch/v1, kind: Job, metadata: {name: crds, annotations: {helm.sh/hook: pre-install}}}",
		"chart/templates/kept.yaml":   "{apiVersion: v1, kind: Secret, metadata: {name: kept, annotations: {helm.sh/hook: pre-install}}}",
		"chart/templates/brief.yaml": "{apiVersion: v1, kind: Secret, metadata: {name: brief, " +
			"annotations: {helm.sh/hook: pre-install, helm.sh/hook-delete-policy: hook-succeeded}}}",
	}
	const operator = "operator: {command: [sh], helm: chart}\n"
	g := NewWithT(t)
	g.Expect(loadBeside(t, operator+watches, chart)).To(HaveField("Operator.Objects",
		HaveExactElements(HaveField("GetName()", "crds"), HaveField("GetName()", "kept"), HaveField("GetName()", "op"))))
	g.Expect(loadBeside(t, operator+"watches: [{sample: widget.yaml}]", chart)).Error().To(MatchError(ContainSubstring("add its CRD")))
}

func TestSetupThatNeedsAShippedCRDComesAfterIt(t *testing.T) {
	g := NewWithT(t)
	p, err := loadBeside(t, watches+"operator: {command: [sh], manifests: [crd.yaml]}\nsetup: [widget.yaml, role.yaml]", shippedFiles)
	g.Expect(err).To(Succeed())
	early, late := p.SetupSteps()
	g.Expect(early).To(HaveExactElements(HaveField("GetKind()", "ClusterRole")))
	g.Expect(late).To(HaveExactElements(HaveField("GetKind()", "Widget")))
}
