//go:build kind

package test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"

	. "github.com/onsi/gomega"
)

func TestKindCorePassesTheExampleFromManifests(t *testing.T) {
	r := example(t, "manifests")
	mine := filepath.Join(r.Dir, "mine")
	r.write("mine", "not even YAML: [")
	r.Env = append(r.Env, "KUBECONFIG="+mine)
	r.finish(0)

	r.Expect(r.report.with("warn")).To(BeEmpty())
	r.Expect(os.ReadFile(mine)).To(BeEquivalentTo("not even YAML: ["))
	r.Expect(r.artifact("logs/stamper.log")).To(MatchRegexp(`(?si)^\[stamper-\S+/manager\] .*acquired lease.*Stopping and waiting.*acquired lease`))
	r.Expect(r.artifact("logs/kind/" + clusterName.FindString(r.report.Cluster) + "-control-plane/kubelet.log")).To(ContainSubstring("stamper-system"))
	r.expectNoArtifactToHold()
}

func TestKindPassesTwoReplicasFromAKustomizationOnThreeNodes(t *testing.T) {
	config, _ := filepath.Abs("../kubetest-config/kind/three-nodes.yaml")
	r := example(t, "kustomize", "--cluster-config", config, "--only", "scope").finish(0)

	r.Expect(r.report.with("pass")).To(HaveLen(8))
	r.Expect(filepath.Glob(filepath.Join(r.Dir, "_artifacts/logs/kind/*/kubelet.log"))).To(HaveLen(3))
	pods := regexp.MustCompile(`(?m)^\[\S+\]`).FindAllString(r.artifact("logs/stamper.log"), -1)
	r.Expect(slices.Compact(slices.Sorted(slices.Values(pods)))).To(HaveLen(4), "two pods, before and after the restart")
}

func TestKindKeepsAClusterForTheNextRunAndDeletesItWhenAsked(t *testing.T) {
	first, cache := example(t, "helm", "--keep", "--only", "scope"), t.TempDir()
	first.Env = append(first.Env, "HANDSOFF_CACHE="+cache)
	t.Cleanup(func() {
		_, _ = first.command("clean", "--delete", clusterName.FindString(first.artifactIfAny("logs/kind.log")))
	})
	first.finish(0)
	name := clusterName.FindString(first.report.Cluster)
	kubeconfig := filepath.Join(cache, "kind", name+".kubeconfig")
	first.Expect(first.report.with("pass")).To(HaveLen(8))
	first.Expect(first.output.String()).To(ContainSubstring("kubectl --kubeconfig " + kubeconfig))
	first.expectNoArtifactToHold()

	// What the first run left is not in the way of the same operator.
	second := example(t, "helm", "--reuse", name, "--only", "scope/created").finish(0)
	second.Expect(nodesOf(second.WithT, name)).To(HaveLen(1))

	first.Expect(first.command("clean", "--kubeconfig", kubeconfig)).To(Equal("no run has left anything\n"))
	first.Expect(first.command("clean", "--delete", name)).To(Equal(name + ": deleted\n"))
	first.Expect(kubeconfig).NotTo(BeAnExistingFile())
}

// findings words them without the names and sizes that differ from run to run.
func (r report) findings() []string {
	varying := regexp.MustCompile(`(handsoff|sample|child)-[\w-]+|[\d,]+ (B|edits)`)
	var all []string
	for _, each := range r.Checks {
		for _, finding := range each.Findings {
			// What else stands by depends on the cluster.
			if each.ID != "scope/bystanders" {
				all = append(all, varying.ReplaceAllString(fmt.Sprint(each.ID, ": ", finding.Message, "; ", finding.Why), "_"))
			}
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(all)))
}

func TestKindGivesTheSameFindingsAsTheLocalCluster(t *testing.T) {
	planted := scenario{with: "ignores-filter,grows-child-list,large-annotation"}
	local := prepare(t, planted.profile()).finish(1)
	planted.release = "faulty-system"
	r := onKind(t, planted.profile()).finish(1)

	r.Expect(r.report.with("fail")).To(And(ContainElements("scope/created", "scope/bystanders", "size/growth", "size/annotations"), Equal(local.report.with("fail"))))
	r.Expect(r.report.findings()).To(ConsistOf(local.report.findings()))
}

func TestKindRunsACommandAndSchedulesNoPodOfTheHarness(t *testing.T) {
	r := onKind(t, scenario{
		with: "ignores-filter", flags: labelFlag + " --resource=pods.v1.", watches: "{sample: pod.yaml, " + labelFilter + "}", more: "bystanders: [dump.yaml]",
	}.profile(), "--provider", "kind", "--only", "scope").finish(1)
	r.Expect(sortedLines(r.report.check("scope/bystanders").messages())).To(
		MatchRegexp(`(?s)Pod finance/billing-7d9f-abcde is outside.*Pod kube-system/kube-apiserver-\S+-control-plane is outside`))

	pods := 0
	for line := range strings.Lines(r.artifact("ledger.jsonl")) {
		if strings.Contains(line, `"version":{"object":{"resource":"pods"`) && strings.Contains(line, ".invalid/") {
			pods++
			r.Expect(line).To(ContainSubstring(`"spec.nodeName":""`))
		}
	}
	r.Expect(pods).To(BeNumerically(">", 50))
	kubelet := r.artifact("logs/kind/" + clusterName.FindString(r.report.Cluster) + "-control-plane/kubelet.log")
	r.Expect(kubelet).To(And(Not(BeEmpty()), Not(ContainSubstring(".invalid/"))))
}

func TestKindNamesAnImageThatCannotBePulledAndRemovesTheCluster(t *testing.T) {
	// Nothing listens on that port of the node.
	r := onKind(t, scenario{release: "faulty-system", operator: "images: {faulty: 'localhost:1/absent:v1'}"}.profile()).finish(2)
	r.Expect(r.output.String()).To(MatchRegexp(`profile.yaml:3: faulty does not start: pod \S+ cannot pull the image localhost:1/absent:v1: .*connection refused`))
	r.Expect(r.artifact("logs/kind.log")).To(MatchRegexp(clusterName.String()))
}

func TestKindNamesANodeImageThatIsMissing(t *testing.T) {
	r := onKind(t, scenario{more: "cluster: {provider: kind, image: 'localhost:1/node:v1'}"}.profile()).finish(4)
	r.Expect(r.report.Reason).To(HavePrefix("docker has no node image localhost:1/node:v1, and cannot pull it"))
}

func TestKindLeavesNoClusterAfterAnInterruptionWhileItIsMade(t *testing.T) {
	r := onKind(t, scenario{}.profile(), "--provider", "kind")
	r.startUntil(`"name":"cluster"`)
	r.Eventually(r.processes, "3m").Should(ContainElement(ContainSubstring("kubeadm init")))
	r.Expect(r.Process.Signal(syscall.SIGINT)).To(Succeed())
	r.finish(4)
	r.Expect(r.report.Reason).To(Equal("the run was interrupted"))
	r.Expect(r.artifact("logs/kind.log")).To(MatchRegexp(clusterName.String()))
}

func TestKindCoreLeavesNoClusterAfterAKillAndKeepsTheFindings(t *testing.T) {
	r := onKind(t, scenario{with: "flickers", release: "faulty-system", limits: "window: 10m"}.profile(), "--only", "scope/created")
	r.startUntil(whenIdle)
	r.Expect(r.Process.Signal(syscall.SIGKILL)).To(Succeed())
	r.finish(-1)
	r.Expect(r.chores()).To(Equal("pass pass pass pass"))
	r.Expect(r.failures()).To(And(HaveKeyWithValue("handsoff/run", ContainSubstring("interrupted")), HaveKey("scope/created")))
}
