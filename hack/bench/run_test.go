//go:build bench

package bench

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
)

// BenchmarkRun gives each way of running the example as a multiple of the hand-written test.
func BenchmarkRun(b *testing.B) {
	baseline := newBaseline(b)
	ownCache := "HANDSOFF_CACHE=" + cacheForKeeping(b)
	keep := func() *run {
		r := byHandsoff(b, stamperProfile(), "--keep", "--only="+cmp.Or(os.Getenv("BENCH_ONLY"), "scope/created"))
		r.Env = append(r.Env, ownCache)
		return r
	}
	clean := func() {
		r := prepare(b, "", "handsoff", "clean", "--delete", "local")
		r.Env = append(r.Env, ownCache)
		r.finish().mustPass()
	}
	defer clean()

	found := figures{}
	for b.Loop() {
		seconds := baseline.seconds()
		found.add("baseline-s", seconds)
		measure := func(name string, r *run) {
			r.finishWatchingMemory().mustPass()
			found.add("x-"+name, r.took.Seconds()/seconds)
			found.add("MB-"+name, r.peak/megabyte)
			found.add("cpu-s-"+name, r.cpuTime().Seconds())
		}
		measure("run", byHandsoff(b, stamperProfile()))
		measure("real-clock", byHandsoff(b, onTheRealClock(stamperProfile())))
		found.add("x-ginkgo", byGinkgo(b, stamperProfile(), 2).finish().mustPass().took.Seconds()/seconds)

		// The cluster is kept only this long, as its controllers would take CPU from the other runs.
		first, again := keep().finish().mustPass(), keep()
		again.keptBy = first
		measure("kept-one", again)
		clean()
	}
	found.report(b)
}

// BenchmarkFaults gives the time of a run that fails as a multiple of its correct twin's.
func BenchmarkFaults(b *testing.B) {
	for fault, pair := range map[string]struct{ twin, family string }{
		"flickers":         {"", "scope"},
		"idle-patch-loop":  {"", "quiet"},
		"grows-child-list": {"capped-history", "size"},
		"collision-adopts": {"child", "collision"},
	} {
		b.Run(fault, func(b *testing.B) {
			found := figures{}
			for b.Loop() {
				green := byHandsoff(b, faultyProfile(pair.twin, configMaps)).finish().mustPass()
				red := byHandsoff(b, faultyProfile(fault, configMaps)).finish().mustFail(pair.family)
				found.add("x-twin", red.took.Seconds()/green.took.Seconds())
			}
			found.report(b)
		})
	}
}

// BenchmarkSlowOperators gives the time for a correct operator that mostly waits as a multiple of a plain one's.
func BenchmarkSlowOperators(b *testing.B) {
	found := figures{}
	for b.Loop() {
		plain := byHandsoff(b, faultyProfile("", configMaps)).finish().mustPass()
		for _, habit := range []string{"throttles-itself", "lets-changes-rest"} {
			slow := byHandsoff(b, faultyProfile(habit, configMaps)).finish().mustPass()
			found.add("x-"+habit, slow.took.Seconds()/plain.took.Seconds())
		}
	}
	found.report(b)
}

// BenchmarkProfiles is BenchmarkRun for other operators, which may fail checks. It also gives the median one, and the slowest.
func BenchmarkProfiles(b *testing.B) {
	paths := strings.Fields(os.Getenv("BENCH_PROFILES"))
	if len(paths) == 0 {
		b.Skip("PROFILES names none")
	}
	for _, path := range paths {
		prepare(b, "", "handsoff", "validate", "-f", path).finish().mustPass()
	}
	baseline := newBaseline(b)

	found, ratios, memory := figures{}, figures{}, figures{}
	for b.Loop() {
		seconds := baseline.seconds()
		found.add("baseline-s", seconds)
		for _, path := range paths {
			r := byHandsoff(b, "", "-f", path).finishWatchingMemory()
			ratio := r.took.Seconds() / seconds
			// A round is long, so each run is printed as it ends.
			fmt.Printf("%-12s %5.1f s %5.1f CPU-s %5.2f x %4.0f MB  %s %v; see %s\n",
				r.report.Verdict, r.took.Seconds(), r.cpuTime().Seconds(), ratio, r.peak/megabyte, path, r.failedFamilies(), r.saveArtifacts())
			if r.report.Verdict != "pass" && r.report.Verdict != "fail" {
				b.Errorf("%s reached no verdict, so its time does not count", path)
				continue
			}
			ratios.add(path, ratio)
			memory.add(path, r.peak/megabyte)
		}
	}

	var allRatios, allMemory []float64
	for _, path := range paths {
		if len(ratios[path]) > 0 {
			ratio, peak := median(ratios[path]), median(memory[path])
			fmt.Printf("median of %d: %5.2f x %4.0f MB  %s\n", len(ratios[path]), ratio, peak, path)
			allRatios, allMemory = append(allRatios, ratio), append(allMemory, peak)
		}
	}
	NewWithT(b).Expect(allRatios).NotTo(BeEmpty())
	found.add("x-median", median(allRatios))
	found.add("x-slowest", slices.Max(allRatios))
	found.add("MB-largest", slices.Max(allMemory))
	found.report(b)
}

// baseline is the hand-written test, on the API server that handsoff uses.
type baseline struct {
	b      *testing.B
	assets string
}

func newBaseline(b *testing.B) baseline {
	// This installs the binaries, and tells their version.
	first := byHandsoff(b, stamperProfile(), "--only=scope/created").finish().mustPass()
	cached := filepath.Join(usersCache(b), "kubernetes", strings.TrimPrefix(first.report.KubernetesVersion, "v"))
	return baseline{b, cmp.Or(os.Getenv("KUBEBUILDER_ASSETS"), cached)}
}

func (l baseline) seconds() float64 {
	r := prepare(l.b, "", "baseline", filepath.Join(bin, "stamper"))
	r.Env = append(r.Env, "KUBEBUILDER_ASSETS="+l.assets, "TEST_ASSET_ETCD="+filepath.Join(bin, "etcd"))
	return r.finish().mustPass().took.Seconds()
}

func usersCache(b *testing.B) string {
	if dir := os.Getenv("HANDSOFF_CACHE"); dir != "" {
		return dir
	}
	dir, err := os.UserCacheDir()
	NewWithT(b).Expect(err).To(Succeed())
	return filepath.Join(dir, "handsoff")
}

// cacheForKeeping spares a cluster that the user has kept. It shares the user's binaries, so it needs no network.
func cacheForKeeping(b *testing.B) string {
	g := NewWithT(b)
	// b.TempDir is too long for the daemon's socket.
	dir, err := os.MkdirTemp("", "bench-")
	g.Expect(err).To(Succeed())
	b.Cleanup(func() { g.Expect(os.RemoveAll(dir)).To(Succeed()) })
	for _, name := range []string{"kubernetes", "roles"} {
		shared := filepath.Join(usersCache(b), name)
		g.Expect(os.MkdirAll(shared, 0o755)).To(Succeed())
		g.Expect(os.Symlink(shared, filepath.Join(dir, name))).To(Succeed())
	}
	return dir
}
