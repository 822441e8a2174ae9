package test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/metadata"
	"k8s.io/client-go/tools/clientcmd"
)

func TestAKeptLocalClusterIsEmptiedAndUsedAgain(t *testing.T) {
	t.Parallel()
	// Its folder serves as the cache and as the keeper's TMPDIR, so that what is left can be found.
	owner := prepare(t, "").killLeftoversAtTheEnd()
	cache, binaries := filepath.Join(owner.tmp, "cache"), installedKubernetes(t)
	keep := func(s scenario, only string) *run {
		r := prepare(t, s.profile(), "--keep", "--only", only)
		r.Env = append(r.Env, "TMPDIR="+owner.tmp, "HANDSOFF_CACHE="+cache, "KUBEBUILDER_ASSETS="+binaries)
		return r
	}

	messy := widgets("finalizer-everywhere,webhook,labels-namespace", "widget.yaml")
	first := keep(messy, "scope/created,scope/bystanders").finish(1)
	first.Expect(first.output.String()).To(ContainSubstring("--kubeconfig " + filepath.Join(cache, "local", "kubeconfig")))
	pids := owner.processes()
	crds := crdsIn(t, filepath.Join(cache, "local", "kubeconfig"))
	const widgetsCRD = "widgets.demo.example"
	installed, err := crds.Patch(t.Context(), widgetsCRD, types.MergePatchType, []byte(`{"metadata":{"labels":{"changed":"by-hand"}}}`), metav1.PatchOptions{})
	first.Expect(err).To(Succeed())

	second := keep(widgets("", "widget.yaml"), "scope,rbac").finish(0)
	second.Expect(second.output.String()).To(ContainSubstring("using the kept one"))
	second.Expect(second.artifact("ledger.jsonl")).NotTo(Or(ContainSubstring("demo/in-use"), ContainSubstring("demo.example/cleanup")))
	second.Expect(second.artifact("logs/kube-apiserver.log")).NotTo(BeEmpty())
	second.Expect(owner.processes()).To(Equal(pids))
	second.Expect(crds.Get(t.Context(), widgetsCRD, metav1.GetOptions{})).To(
		And(HaveField("UID", installed.UID), HaveField("Labels", Not(HaveKey("changed")))), "the CRD is kept as it was installed")

	around := keep(scenario{with: "goes-around"}.stalled(), "scope/created").finish(3)
	around.Expect(around.report.Reason).To(ContainSubstring("around the recorder"))
	around.Expect(crds.Get(t.Context(), widgetsCRD, metav1.GetOptions{})).Error().To(Satisfy(apierrors.IsNotFound), "a run without the CRD does not find it")

	keep(scenario{more: "cluster: {node: none}"}, "scope/created").finish(0)

	// The first of these needs a cluster of another kind. The second finds its node at work, and none of the first one's pods.
	deployments := onTheNode("", "deployments.v1.apps", "deployment.yaml")
	withNode := keep(deployments, "scope/created").finish(0)
	withNode.Expect(withNode.output.String()).NotTo(ContainSubstring("using the kept one"))
	again := keep(onTheNode("ignores-filter-once-running", "pods.v1.", "pod.yaml"), "scope/created").finish(1)
	again.Expect(again.output.String()).To(ContainSubstring("using the kept one"))
	again.Expect(again.artifact("ledger.jsonl")).NotTo(ContainSubstring(`"kind":"ReplicaSet"`))

	other := keep(scenario{more: "cluster: {controllers: [deployment]}"}.stalled(), "scope/created")
	other.startUntil(whenIdle)
	other.Expect(keep(scenario{}, "scope/created").finish(4).report.Reason).To(ContainSubstring("another run is using the kept cluster"))
	other.Expect(other.Process.Signal(os.Interrupt)).To(Succeed())
	other.Expect(other.finish(4).output.String()).NotTo(ContainSubstring("using the kept one"))

	clean := exec.Command(filepath.Join(bin, "handsoff"), "clean", "--delete", "local")
	clean.Env = append(os.Environ(), "HANDSOFF_CACHE="+cache)
	owner.Expect(clean.CombinedOutput()).To(ContainSubstring("local: stopped"))
	owner.Eventually(owner.processes, "30s").Should(BeEmpty())
	owner.Expect(filepath.Join(cache, "local")).NotTo(BeADirectory())
}

func crdsIn(t *testing.T, kubeconfig string) metadata.ResourceInterface {
	config, err := clientcmd.BuildConfigFromFlags("", kubeconfig)
	NewWithT(t).Expect(err).To(Succeed())
	return metadata.NewForConfigOrDie(config).Resource(apiextensionsv1.SchemeGroupVersion.WithResource("customresourcedefinitions"))
}

// installedKubernetes has a run install the binaries if need be, and returns their folder.
func installedKubernetes(t *testing.T) string {
	r := prepare(t, scenario{}.stalled().profile(), "--only", "scope/created")
	r.startUntil(`"name":"seed"`)
	var dir string
	for _, commandLine := range r.processes() {
		if before, _, found := strings.Cut(commandLine, "/kube-apiserver "); found {
			dir = before
		}
	}
	r.Expect(r.Process.Signal(os.Interrupt)).To(Succeed())
	r.finish(4)
	return dir
}
