package test

import (
	"fmt"
	"testing"

	. "github.com/onsi/gomega"
)

// onTheNode watches Pods or Deployments.
func onTheNode(with, resource, sample string) scenario {
	return scenario{with: with, flags: labelFlag + " --resource=" + resource, watches: "{sample: " + sample + ", " + labelFilter + "}"}
}

// written matches a ledger's version of an object whose name starts so, if that manager wrote it.
func written(resource, name, manager string) OmegaMatcher {
	return MatchRegexp(`"version":\{"object":\{[^}]*"resource":"%s",[^}]*"name":"%s.*"managers":\["%s"\]`, resource, name, manager)
}

func TestControlsRunAndBystandersDoNot(t *testing.T) {
	t.Parallel()
	s := onTheNode("", "pods.v1.", "pod.yaml")
	s.more += "bystanders: [dump.yaml]"
	r := prepare(t, s.profile(), "--only", "scope,preserve,residue/deleted").finish(0)
	r.Expect(r.report.Cluster).To(ContainSubstring("with a simulated node"))
	ledger := r.artifact("ledger.jsonl")
	r.Expect(ledger).To(And(ContainSubstring(`"simulatedNode":true`), written("pods", "sample-", "kubelet")))
	r.Expect(ledger).To(written("pods", "billing-", "handsoff"))
	r.Expect(ledger).NotTo(written("pods", "(billing|etcd|storefront|debug-shell|child)-", "(kubelet|kube-controller-manager)"))
}

func TestDecoysRunAsControlsDo(t *testing.T) {
	t.Parallel()
	for resource, sample := range map[string]string{"pods.v1.": "pod.yaml", "deployments.v1.apps": "deployment.yaml"} {
		t.Run(sample, func(t *testing.T) {
			r := prepare(t, onTheNode("ignores-filter-once-running", resource, sample).profile(), "--only", "scope/created").finish(1)
			r.Expect(r.report.with("fail")).To(ConsistOf("scope/created"))
		})
	}
}

func TestABuiltInControllerCanBeTheOperator(t *testing.T) {
	t.Parallel()
	profile := fmt.Sprintf(`
operator:
  command: [%s/kube-controller-manager, --kubeconfig=$(KUBECONFIG), --controllers=deployment-controller, --secure-port=0, --leader-elect=false]
watches: [{sample: deployment.yaml}]
limits: {window: 1s}`, installedKubernetes(t))
	r := prepare(t, profile, "--only", "quiet/per-change").finish(0)
	ledger := r.artifact("ledger.jsonl")
	r.Expect(ledger).To(And(written("replicasets", "sample-", "cluster-controller-manager"), written("deployments", "sample-", "kube-controller-manager")))
	r.Expect(ledger).NotTo(written("deployments", "sample-", "cluster-controller-manager"))
}

func TestTheNodeRunsPodsWithNoControllerManager(t *testing.T) {
	t.Parallel()
	r := prepare(t, onTheNode("", "pods.v1.", "pod.yaml").profile(), "--only", "scope/created")
	r.Env = append(r.Env, onlyAnAPIServer(t))
	r.finish(0)
	r.Expect(r.artifact("ledger.jsonl")).To(written("pods", "sample-", "kubelet"))
	r.Expect(r.report.Notes).To(ContainElement(ContainSubstring("runs only the pods that are made directly")))
}
