//go:build bench

package bench

import (
	"os"
	"path/filepath"
	"testing"

	. "github.com/onsi/gomega"
)

// BenchmarkRun gives each way of running all default checks as a multiple of the hand-written test.
func BenchmarkRun(b *testing.B) {
	g := NewWithT(b)
	// This path is short enough for the daemon's socket. A cache of its own also spares a cluster that the user has kept.
	cache, err := os.MkdirTemp("", "bench-")
	g.Expect(err).To(Succeed())
	defer os.RemoveAll(cache)
	withCache := func(r *run) *run {
		r.Env = append(r.Env, "HANDSOFF_CACHE="+cache)
		return r.finish().mustPass()
	}
	keep := func() *run { return withCache(byHandsoff(b, stamperProfile(), "--keep")) }
	defer func() { withCache(prepare(b, "", "handsoff", "clean", "--delete", "local")) }()

	// This installs the binaries, and starts the cluster that is kept.
	first := keep()
	assets, _ := filepath.Glob(filepath.Join(cache, "kubernetes", "1.*"))
	if given := os.Getenv("KUBEBUILDER_ASSETS"); given != "" {
		assets = []string{given}
	}
	g.Expect(assets).To(HaveLen(1), first.output)

	found := figures{}
	for b.Loop() {
		baseline := prepare(b, "", "baseline", filepath.Join(bin, "stamper"))
		baseline.Env = append(baseline.Env, "KUBEBUILDER_ASSETS="+assets[0], "TEST_ASSET_ETCD="+filepath.Join(bin, "etcd"))
		seconds := baseline.finish().mustPass().took.Seconds()
		found.add("baseline-s", seconds)
		found.add("x-run", withCache(byHandsoff(b, stamperProfile())).took.Seconds()/seconds)
		found.add("x-ginkgo", withCache(byGinkgo(b, stamperProfile(), 2)).took.Seconds()/seconds)
		found.add("x-kept", keep().took.Seconds()/seconds)
	}
	found.report(b)
}
