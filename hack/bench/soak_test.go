//go:build bench

package bench

import (
	"context"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"sync"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"
)

var (
	soakRuns     = flag.Int("soak.runs", 100, "how many in all; the second half run beside busy cores")
	soakTogether = flag.Int("soak.together", 2, "how many run at once")
	soakSeed     = flag.Uint64("soak.seed", 0, "decides the order of the runs and of their specs (default a new one)")
	soakSpinners = flag.Int("soak.spinners", runtime.NumCPU(), "threads that keep the cores busy; 0 where other work does")
)

// subjects gives each fault the one family that must fail. The first is the correct example.
var subjects = []struct{ fault, family string }{
	{}, {"flickers", "scope"}, {"grows-child-list", "size"}, {"idle-patch-loop", "quiet"}, {"drops-annotations", "preserve"}, {"rewrites-at-start", "restart"},
}

// procsValues are those of `handsoff run --procs`. 0 stands for Ginkgo, which starts the checks in a random order.
var procsValues = []int{1, 2, 8, 0}

func TestSoak(t *testing.T) {
	seed := *soakSeed
	if seed == 0 {
		seed = rand.Uint64N(1e6) + 1
	}
	t.Log("seed", seed)
	random := rand.New(rand.NewPCG(seed, 0))
	t.Run("idle", func(t *testing.T) { soak(t, random, *soakRuns/2, false) })
	t.Run("busy", func(t *testing.T) {
		for range *soakSpinners {
			go spin(t.Context())
		}
		soak(t, random, *soakRuns-*soakRuns/2, true)
	})
}

func spin(ctx context.Context) {
	for ctx.Err() == nil {
		continue
	}
}

func soak(t *testing.T, random *rand.Rand, runs int, busy bool) {
	var group errgroup.Group
	group.SetLimit(*soakTogether)
	var mu sync.Mutex
	tally := map[string]int{}
	for _, i := range random.Perm(runs) {
		subject, procs := subjects[i%len(subjects)], procsValues[i/len(subjects)%len(procsValues)]
		profile, specSeed := stamperProfile(), random.Uint32()
		if subject.fault != "" {
			profile = faultyProfile(subject.fault, configMaps)
		}
		r := byHandsoff(t, profile, fmt.Sprint("--procs=", procs))
		if procs == 0 {
			r = byGinkgo(t, profile, 2, "--randomize-all", fmt.Sprint("--seed=", specSeed))
		}
		group.Go(func() error {
			outcome := r.finish().outcome(subject.family)
			t.Logf("%-12s %-18s procs %d, seed %d, %s", outcome, subject.fault, procs, specSeed, r.took.Round(time.Second))
			if outcome == "wrong" || outcome == "inconclusive" && !busy {
				t.Errorf("%s\nits artifacts are in %s", r.output, r.saveArtifacts())
			}
			mu.Lock()
			defer mu.Unlock()
			tally[outcome]++
			return nil
		})
	}
	_ = group.Wait() // None returns an error.
	t.Log(tally)
}

func (r *run) outcome(family string) string {
	switch passed := r.ProcessState.Success(); {
	case r.report.Verdict == "inconclusive" && !passed:
		return "inconclusive"
	case family == "" && passed && r.report.Verdict == "pass", !passed && slices.Equal(r.failedFamilies(), []string{family}):
		return "right"
	}
	return "wrong"
}

func (r *run) saveArtifacts() string {
	dir, err := os.MkdirTemp(filepath.Dir(bin), "soak-")
	if err == nil {
		err = os.CopyFS(dir, os.DirFS(r.artifacts()))
	}
	if err != nil {
		return err.Error()
	}
	return dir
}
