package profile

import (
	"testing"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/handsoff-e2e/handsoff/internal/cluster/providers/local"
)

func TestALocalClusterHasANodeUnlessItDeclines(t *testing.T) {
	for name, each := range map[string]struct{ text, provider, want string }{
		"by default":              {want: SimulatedNode},
		"one that declines":       {text: "cluster: {node: none}", want: NoNode},
		"on kind":                 {text: "cluster: {provider: kind}"},
		"a flag that chose kind":  {text: "cluster: {node: simulated}", provider: Kind},
		"a flag that chose local": {text: "cluster: {provider: kind}", provider: Local, want: SimulatedNode},
	} {
		t.Run(name, func(t *testing.T) {
			NewWithT(t).Expect(loadWith(t, minimal+each.text, Overrides{Provider: each.provider})).To(HaveField("Cluster.Node", each.want))
		})
	}
}

func TestANodeThatCannotBeIsRefused(t *testing.T) {
	for text, want := range map[string]string{
		"cluster: {node: simulate}":                  `:5: cluster.node: "simulate" is not a kind of node; did you mean "simulated"?`,
		"cluster: {node: simulated, provider: kind}": ":5: cluster.node: it is for `provider: local`, and the provider is kind",
	} {
		_, err := load(t, minimal+text)
		NewWithT(t).Expect(err).To(MatchError(ContainSubstring(want)))
	}
}

func TestTheClusterRunsNoControllerThatAnOperatorIs(t *testing.T) {
	g := NewWithT(t)
	p := Profile{
		Cluster:  Cluster{Node: SimulatedNode, Controllers: []string{"resourcequota", "-scheduler"}},
		Operator: Operator{Command: []string{"/bin/kube-controller-manager", "--kubeconfig", "file", "--controllers", "statefulset,job", "-v=2"}},
		Neighbours: []Operator{
			{Command: []string{"sh", "-c", "exec kube-controller-manager --controllers=daemonset"}},
			{Command: []string{"manager", "--controllers=deployment"}},
		},
	}
	g.Expect(p.LocalOptions()).To(Equal(local.Options{
		SimulatedNode: true, Controllers: []string{"resourcequota"}, Without: []string{"daemonset", "job", "scheduler", "statefulset"},
	}))
	g.Expect(builtInControllers([]string{"kube-controller-manager", "--controllers=*,-job"})).To(And(ContainElement("deployment"), Not(ContainElement("job"))))
}

func TestAServiceWithAClassIsLeftToTheOperator(t *testing.T) {
	for class, without := range map[string][]string{"": nil, "example.com/balancer": {"load-balancer"}} {
		service := &unstructured.Unstructured{Object: map[string]any{}}
		if class != "" {
			service.Object["spec"] = map[string]any{"loadBalancerClass": class}
		}
		watch := Watch{Kind: schema.GroupVersionKind{Version: "v1", Kind: "Service"}}
		watch.Control.Object = service
		p := Profile{Cluster: Cluster{Node: SimulatedNode}, Watches: []Watch{watch}}
		NewWithT(t).Expect(p.LocalOptions().Without).To(Equal(without))
	}
}
