package test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/tools/clientcmd"
	"sigs.k8s.io/controller-runtime/pkg/client"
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
	admin := clientFor(t, filepath.Join(cache, "local", "kubeconfig"))
	crd := &metav1.PartialObjectMetadata{
		TypeMeta:   metav1.TypeMeta{APIVersion: "apiextensions.k8s.io/v1", Kind: "CustomResourceDefinition"},
		ObjectMeta: metav1.ObjectMeta{Name: "widgets.demo.example"},
	}
	first.Expect(admin.Patch(t.Context(), crd, client.RawPatch(types.MergePatchType, []byte(`{"metadata":{"labels":{"changed":"by-hand"}}}`)))).To(Succeed())
	installed := crd.GetUID()

	second := keep(widgets("", "widget.yaml"), "scope,rbac").finish(0)
	second.Expect(second.output.String()).To(ContainSubstring("using the kept one"))
	second.Expect(second.artifact("ledger.jsonl")).NotTo(Or(ContainSubstring("demo/in-use"), ContainSubstring("demo.example/cleanup")))
	second.Expect(second.artifact("logs/kube-apiserver.log")).NotTo(BeEmpty())
	second.Expect(owner.processes()).To(Equal(pids))
	second.Expect(admin.Get(t.Context(), client.ObjectKeyFromObject(crd), crd)).To(Succeed())
	second.Expect(crd.GetUID()).To(Equal(installed), "the CRD is kept")
	second.Expect(crd.GetLabels()).NotTo(HaveKey("changed"), "as it was installed")

	around := keep(scenario{with: "goes-around", limits: "window: 10m"}, "scope/created").finish(3)
	around.Expect(around.report.Reason).To(ContainSubstring("around the recorder"))
	around.Expect(admin.Get(t.Context(), client.ObjectKeyFromObject(crd), crd)).To(Satisfy(apierrors.IsNotFound), "a run without the CRD does not find it")

	// The first of these needs a cluster of another kind. The second finds its node at work, and none of the first one's pods.
	deployments := onTheNode("", "deployments.v1.apps", "deployment.yaml")
	withNode := keep(deployments, "scope/created").finish(0)
	withNode.Expect(withNode.output.String()).NotTo(ContainSubstring("using the kept one"))
	again := keep(onTheNode("ignores-filter-once-running", "pods.v1.", "pod.yaml"), "scope/created").finish(1)
	again.Expect(again.output.String()).To(ContainSubstring("using the kept one"))
	again.Expect(again.artifact("ledger.jsonl")).NotTo(ContainSubstring(`"kind":"ReplicaSet"`))

	other := keep(scenario{more: "cluster: {controllers: [deployment]}", limits: "window: 10m"}, "scope/created")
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

func clientFor(t *testing.T, kubeconfig string) client.Client {
	g := NewWithT(t)
	config, err := clientcmd.BuildConfigFromFlags("", kubeconfig)
	g.Expect(err).To(Succeed())
	c, err := client.New(config, client.Options{})
	g.Expect(err).To(Succeed())
	return c
}

// installedKubernetes has a run install the binaries if need be, and returns their folder.
func installedKubernetes(t *testing.T) string {
	r := prepare(t, scenario{limits: "window: 10m"}.profile(), "--only", "scope/created")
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
