package local_test

import (
	"os"
	"path/filepath"
	"testing"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"

	"github.com/handsoff-e2e/handsoff/internal/base/redact"
	"github.com/handsoff-e2e/handsoff/internal/cluster/binaries"
	"github.com/handsoff-e2e/handsoff/internal/cluster/providers/local"
	"github.com/handsoff-e2e/handsoff/internal/cluster/providers/local/localtest"
)

func TestWithOnlyAnAPIServerPodsCanBeMadeAndRolesFilled(t *testing.T) {
	g, assets := NewWithT(t), t.TempDir()
	set, err := binaries.Finder{Progress: func(line string) { t.Log(line) }, Log: t.Output()}.Find(t.Context())
	g.Expect(err).To(Succeed())
	g.Expect(os.Symlink(set.APIServer, filepath.Join(assets, "kube-apiserver"))).To(Succeed())
	t.Setenv("KUBEBUILDER_ASSETS", assets)
	access := localtest.Start(t, &redact.Secrets{})
	g.Expect(access.NoControllerManager).To(BeTrue())
	client := kubernetes.NewForConfigOrDie(access.Admin)

	pod := &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{Name: "app"},
		Spec:       corev1.PodSpec{Containers: []corev1.Container{{Name: "main", Image: "example.invalid/app"}}},
	}
	g.Expect(client.CoreV1().Pods("default").Create(t.Context(), pod, metav1.CreateOptions{})).Error().To(Succeed())

	roles := client.RbacV1().ClusterRoles()
	g.Expect(local.FillAggregatedRoles(t.Context(), roles)).To(ConsistOf("admin", "edit", "view"))
	grants := func(resource string) OmegaMatcher {
		return HaveField("Rules", ContainElement(HaveField("Resources", ContainElement(resource))))
	}
	g.Expect(roles.Get(t.Context(), "admin", metav1.GetOptions{})).To(And(grants("pods/log"), grants("secrets")))
	g.Expect(roles.Get(t.Context(), "view", metav1.GetOptions{})).To(And(grants("pods/log"), Not(grants("secrets"))))
}
