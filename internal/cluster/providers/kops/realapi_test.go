//go:build realkops

package kops

import (
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"

	. "github.com/onsi/gomega"
	"sigs.k8s.io/yaml"
)

const pendingPod = `{"metadata": {"name": "coredns", "namespace": "kube-system"},
	"spec": {"priorityClassName": "system-cluster-critical"}, "status": {"phase": "Pending"}}`

// serveAPI answers kops's questions on the API server's port, from the run's first failed validation on.
// A pod is pending the first time. Callers need a certificate from the CA that kops made.
func (b *bench) serveAPI(r *run) {
	var asked atomic.Bool
	api := http.NewServeMux()
	answer := func(path string, body func() string) {
		api.HandleFunc(path, func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Type", "application/json")
			fmt.Fprint(w, body())
		})
	}
	answer("/version", func() string { return `{"gitVersion": "v1.34.3"}` })
	answer("/api/v1/nodes", func() string { return `{"apiVersion": "v1", "kind": "NodeList"}` })
	answer("/api/v1/pods", func() string {
		if asked.Swap(true) {
			return `{"apiVersion": "v1", "kind": "PodList"}`
		}
		return `{"apiVersion": "v1", "kind": "PodList", "items": [` + pendingPod + `]}`
	})

	show := r.lent.Progress
	r.lent.Progress = func(line string) {
		show(line)
		if strings.HasSuffix(line, "refuses connections") {
			listener, err := tls.Listen("tcp", "127.0.0.1:443", b.servingConfig(r.claim.name))
			b.Expect(err).To(Succeed())
			server := &http.Server{Handler: api}
			b.t.Cleanup(func() { b.Expect(server.Close()).To(Succeed()) })
			go func() { _ = server.Serve(listener) }() // It ends with Close.
		}
	}
}

func (b *bench) servingConfig(cluster string) *tls.Config {
	var keyset struct {
		Spec struct {
			Keys []struct{ PublicMaterial, PrivateMaterial []byte }
		}
	}
	text, err := os.ReadFile(filepath.Join(b.store, cluster, "pki/private/kubernetes-ca/keyset.yaml"))
	b.Expect(err).To(Succeed())
	b.Expect(yaml.Unmarshal(text, &keyset)).To(Succeed())
	ca, err := tls.X509KeyPair(keyset.Spec.Keys[0].PublicMaterial, keyset.Spec.Keys[0].PrivateMaterial)
	b.Expect(err).To(Succeed())

	serving, err := x509.CreateCertificate(rand.Reader, &x509.Certificate{
		DNSNames: []string{"api.internal." + cluster}, NotBefore: ca.Leaf.NotBefore, NotAfter: ca.Leaf.NotAfter,
	}, ca.Leaf, ca.Leaf.PublicKey, ca.PrivateKey)
	b.Expect(err).To(Succeed())
	clients := x509.NewCertPool()
	clients.AddCert(ca.Leaf)
	return &tls.Config{
		Certificates: []tls.Certificate{{Certificate: [][]byte{serving}, PrivateKey: ca.PrivateKey}},
		ClientAuth:   tls.RequireAndVerifyClientCert, ClientCAs: clients,
	}
}
