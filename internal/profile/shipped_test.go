package profile

import (
	"flag"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"

	"github.com/handsoff-e2e/handsoff/internal/base/yamlfile"
	"github.com/handsoff-e2e/handsoff/internal/profile/workload"
)

const (
	watches = "watches: [{sample: sample.yaml}]\n"
	inPod   = watches + "operator:\n  manifests: [deploy.yaml]\n"
)

func TestAWrongClusterOrDeploymentIsRefusedWithItsLineAndCause(t *testing.T) {
	for text, message := range map[string]string{
		inPod + "  helm: chart":                              "p.yaml:4: operator.helm: the operator already has `manifests`",
		inPod + "  rbac: [deploy.yaml]":                      "p.yaml:4: operator.rbac: it is for a command",
		inPod + "  images: {contoller: mine}":                "p.yaml:4: operator.images.contoller: no container has that name or that image; the images are controller:latest, ",
		inPod + "  images: {controller: My Image}":           `"My Image" cannot be the name of an image`,
		inPod + "  env: {KUBERNETES_SERVICE_HOST: 10.0.0.1}": "it would lead the operator past the recorder",
		inPod + "  namespace: Team_A":                        "cannot be the name of a namespace",
		inPod + "cluster: {provider: local}":                 "p.yaml:3: this operator runs in a pod, and the local cluster runs no container",
		inPod + "cluster: {config: kind.yaml}":               "kind.yaml: line 3: field node not found",
		inPod + "cluster: {config: deploy.yaml}":             "deploy.yaml: a kind config starts with",
		inPod + "cluster: {controllers: [job]}":              "it is for `provider: local`, and the provider is kind",
		inPod + "cluster: {provider: existing}":              "never uses your current one unasked",

		inPod + "cluster: {provider: existing, kubeconfig: absent}":                                    "absent: not a usable kubeconfig",
		inPod + "cluster: {provider: existing, kubeconfig: kubeconfig}":                                "no current context; name one of staging",
		inPod + "cluster: {provider: existing, kubeconfig: kubeconfig, context: stagin}":               `did you mean "staging"?`,
		inPod + "cluster: {provider: existing, kubeconfig: kubeconfig, context: staging}":              "name a registry for its image",
		inPod + "cluster: {provider: existing, kubeconfig: kubeconfig, registry: 'https://a.example'}": "is not a registry's host",

		watches + "operator: {command: [sh], images: {a: b}}": "operator.images: it is for an operator in pods",
		watches + "operator: {manifests: [sample.yaml]}":      "so nothing would run",
		watches + "operator: {kustomize: overlay}":            "p.yaml:2: operator.kustomize: it does not build: accumulating resources",
		watches + "operator: {helm: chart}":                   "p.yaml:2: operator.helm: the chart does not render: execution error at (chart/templates/deploy.yaml:1:5): a licence is needed",
		watches + "operator: {helm: repo/chart}":              "fetch a remote one with `helm pull`",
	} {
		t.Run(message, func(t *testing.T) {
			_, err := load(t, text)
			NewWithT(t).Expect(err).To(And(MatchError(ContainSubstring(message)), Satisfy(yamlfile.IsError)))
		})
	}
}

func TestImagesAndVariablesReachThePod(t *testing.T) {
	g := NewWithT(t)
	p, err := load(t, inPod+"  images: {controller: 'mine:dev', tools: 'tools:dev'}\n  env: {LEVEL: debug}\n  namespace: ops\n")
	g.Expect(err).To(Succeed())
	g.Expect(p.Cluster.Provider).To(Equal(Kind))
	g.Expect(p.Operator.Objects[0].GetNamespace()).To(Equal("ops"))

	pod, err := workload.Read(p.Operator.Objects[0].Unstructured)
	g.Expect(err).To(Succeed())
	g.Expect(workload.Containers(pod)).To(And(
		HaveExactElements(HaveField("Image", "tools:dev"), HaveField("Image", "mine:dev"), HaveField("Image", "proxy:v1")),
		HaveEach(HaveField("Env", ConsistOf(corev1.EnvVar{Name: "LEVEL", Value: "debug"}))),
	))
}

func TestTheCommandLineChoosesTheCluster(t *testing.T) {
	const onKind = minimal + "cluster: {provider: kind, image: node, version: '1.33'}"
	for name, c := range map[string]struct {
		given Overrides
		want  Cluster
	}{
		"nothing":      {Overrides{}, Cluster{Provider: Kind, Image: "node", Version: "1.33"}},
		"a provider":   {Overrides{Provider: Local, KubernetesVersion: "v1.34"}, Cluster{Provider: Local, Version: "1.34", Node: SimulatedNode}},
		"a kubeconfig": {Overrides{Kubeconfig: "kubeconfig", Context: "staging"}, Cluster{Provider: Existing, Kubeconfig: "kubeconfig", Context: "staging", Version: "1.33"}},
	} {
		t.Run(name, func(t *testing.T) { NewWithT(t).Expect(loadWith(t, onKind, c.given)).To(HaveField("Cluster", c.want)) })
	}

	_, err := loadWith(t, onKind, Overrides{Provider: Kind, Kubeconfig: "kubeconfig"})
	NewWithT(t).Expect(err).To(MatchError("command line: --kubeconfig: it is for `provider: existing`, and the provider is kind"))
}

func TestAFlagThatTheProgramHasAlreadyIsShared(t *testing.T) {
	g, flags, overrides := NewWithT(t), flag.NewFlagSet("", flag.ContinueOnError), Overrides{}
	theirs := flags.String("kubeconfig", "", "")
	overrides.Register(flags)
	g.Expect(flags.Parse([]string{"--kubeconfig=mine", "--keep"})).To(Succeed())
	g.Expect(*theirs).To(Equal("mine"))
	g.Expect(overrides).To(Equal(Overrides{Kubeconfig: "mine", Keep: true}))
}

func TestAChartIsRenderedForTheVersionThatTheClusterWillRun(t *testing.T) {
	t.Setenv("HANDSOFF_NODE_IMAGE", "")
	for cluster, want := range map[string]string{
		"{}": "v1.34.11", "{version: '1.36'}": "v1.36.4", "{image: 'mine/node:v1.33.7'}": "v1.33.7",
		"{image: 'mine/node:dev', version: '1.35'}": "v1.35.0", "{config: nodes.yaml}": "v1.32.2",
		"{provider: kops, config: kops.yaml, registry: registry.example}": "v1.36.0",
	} {
		p, err := loadBeside(t, watches+"operator: {helm: chart}\ncluster: "+cluster, map[string]string{
			"chart/templates/deploy.yaml": strings.Replace(deployment, "name: op", "name: '{{ .Capabilities.KubeVersion }}'", 1),
			"nodes.yaml":                  "{kind: Cluster, apiVersion: kind.x-k8s.io/v1alpha4, nodes: [{role: control-plane, image: 'kindest/node:v1.32.2'}]}",
			"kops.yaml":                   "{apiVersion: handsoff/v1, kind: KopsCluster, cloud: aws, zones: [us-east-2a], version: '1.36'}",
		})
		NewWithT(t).Expect(p, err).To(HaveField("Operator.Objects", HaveExactElements(HaveField("GetName()", want))), cluster)
	}
}

func TestAnUnknownKindIsLeftToAPreInstallJobOnly(t *testing.T) {
	withJob := func(event string) (*Profile, error) {
		return loadBeside(t, "watches: [{sample: widget.yaml}]\noperator: {helm: chart}", map[string]string{
			"chart/templates/deploy.yaml": deployment,
			"chart/templates/job.yaml":    "{apiVersion: batch/v1, kind: Job, metadata: {name: crds, annotations: {helm.sh/hook: " + event + "}}}",
		})
	}
	g := NewWithT(t)
	g.Expect(withJob("pre-install")).To(HaveField("Operator.LeftToHooks", HaveExactElements(HaveField("GetKind()", "Widget"))))
	g.Expect(withJob("post-install")).Error().To(MatchError(ContainSubstring("add its CRD")))
}
