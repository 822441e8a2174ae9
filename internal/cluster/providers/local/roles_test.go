package local_test

import (
	"os"
	"path/filepath"
	"testing"

	. "github.com/onsi/gomega"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/kubernetes"

	"github.com/handsoff-e2e/handsoff/internal/base/redact"
	"github.com/handsoff-e2e/handsoff/internal/cluster/binaries"
	"github.com/handsoff-e2e/handsoff/internal/cluster/providers/local/localtest"
)

func TestOnlyTheBuiltInRolesReachTheNextCluster(t *testing.T) {
	g := NewWithT(t)
	set, err := binaries.Finder{Progress: func(line string) { t.Log(line) }, Log: t.Output()}.Find(t.Context())
	g.Expect(err).To(Succeed())
	cache := t.TempDir()
	t.Setenv("KUBEBUILDER_ASSETS", filepath.Dir(set.APIServer))
	t.Setenv("HANDSOFF_CACHE", cache)
	file := filepath.Join(cache, "roles", set.Version+".gz")
	g.Expect(os.MkdirAll(filepath.Dir(file), 0o755)).To(Succeed())
	g.Expect(os.WriteFile(file, []byte("damaged"), 0o644)).To(Succeed())

	var uids [2]types.UID
	for i := range uids {
		roles := kubernetes.NewForConfigOrDie(localtest.Start(t, &redact.Secrets{}).Admin).RbacV1().ClusterRoles()
		builtIn, err := roles.Get(t.Context(), "system:discovery", metav1.GetOptions{})
		g.Expect(err).To(Succeed())
		uids[i] = builtIn.UID
		g.Expect(roles.Create(t.Context(), &rbacv1.ClusterRole{ObjectMeta: metav1.ObjectMeta{Name: "made-by-a-run"}}, metav1.CreateOptions{})).Error().To(Succeed())
	}
	g.Expect(uids[1]).To(Equal(uids[0]), "the second cluster has the first one's role")
}
