// Package localtest gives a test a real API server.
package localtest

import (
	"os"
	"testing"

	"github.com/onsi/gomega"

	"github.com/handsoff-e2e/handsoff/internal/base/logs"
	"github.com/handsoff-e2e/handsoff/internal/base/redact"
	"github.com/handsoff-e2e/handsoff/internal/cluster"
	"github.com/handsoff-e2e/handsoff/internal/cluster/providers/local"
)

// Start returns a cluster that ends with the test. It skips the test under -short.
func Start(t testing.TB, secrets *redact.Secrets) cluster.Access {
	return StartWith(t, secrets, local.Options{})
}

// StartWith is Start for a cluster with a node, or with other controllers.
func StartWith(t testing.TB, secrets *redact.Secrets, options local.Options) cluster.Access {
	if testing.Short() {
		t.Skip("`make test-core` runs the tests that need an API server")
	}
	g := gomega.NewWithT(t)
	// A test's own folder has too long a name for a socket.
	dir, err := os.MkdirTemp("", "cluster-")
	g.Expect(err).To(gomega.Succeed())
	provider := &local.Cluster{Options: options}
	t.Cleanup(func() { g.Expect([]error{provider.Down(), os.RemoveAll(dir)}).To(gomega.HaveEach(gomega.Succeed())) })

	say := func(line string) { t.Log(line) }
	access, err := provider.Up(t.Context(), cluster.Host{
		Dir: dir, Logs: logs.NewSet(secrets), Secrets: secrets, Progress: say, Note: say, Fail: func(err error) { t.Error(err) },
	})
	g.Expect(err).To(gomega.Succeed())
	g.Expect(provider.Ready(t.Context())).To(gomega.Succeed())
	return access
}
