package sonobuoy

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/rest"

	"github.com/handsoff-e2e/handsoff/internal/cluster/providers/existing"
)

func TestThePluginsImageIsToldFromASidecarsAndTheWorkers(t *testing.T) {
	api := http.NewServeMux()
	api.HandleFunc("GET /api/v1/namespaces/tests/pods/job", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		_ = json.NewEncoder(w).Encode(corev1.Pod{Spec: corev1.PodSpec{Containers: []corev1.Container{
			{Image: "mesh"}, {Image: "worker", Command: []string{"/sonobuoy"}, Args: []string{"worker"}}, {Image: "handsoff:dev", Args: []string{"sonobuoy"}},
		}}})
	})
	server := httptest.NewServer(api)
	defer server.Close()
	pod := Pod{Namespace: "tests", Name: "job", Account: &rest.Config{Host: server.URL}}
	NewWithT(t).Expect(pod.Image(t.Context())).To(Equal("handsoff:dev"))
}

func TestTheKubeconfigLeadsToTheTokenAndDoesNotHoldIt(t *testing.T) {
	g, dir := NewWithT(t), t.TempDir()
	g.Expect(write(dir, map[string]string{"token": "s3cret", "ca.crt": ""})).To(Succeed())
	account := &rest.Config{Host: "https://127.0.0.1:1", BearerToken: "s3cret", BearerTokenFile: filepath.Join(dir, "token")}
	account.CAFile = filepath.Join(dir, "ca.crt")
	path := filepath.Join(dir, "kubeconfig")
	g.Expect(Pod{Account: account}.WriteKubeconfig(path)).To(Succeed())
	g.Expect(os.ReadFile(path)).NotTo(ContainSubstring("s3cret"))

	loaded, _, err := existing.Load(path, "")
	g.Expect(err).To(Succeed())
	g.Expect(loaded.BearerTokenFile).To(Equal(account.BearerTokenFile), "so that it is read again")
	g.Expect(loaded.BearerToken).To(Equal("s3cret"), "so that it is redacted")
	g.Expect(loaded.CAFile).To(Equal(account.CAFile))
}
