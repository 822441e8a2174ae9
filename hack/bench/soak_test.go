//go:build bench

package bench

import (
	"cmp"
	"context"
	"flag"
	"fmt"
	"math/rand/v2"
	"regexp"
	"runtime"
	"slices"
	"sync"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	"golang.org/x/sync/errgroup"
)

var (
	soakRuns     = flag.Int("soak.runs", 100, "how many in all; the second half run beside busy cores")
	soakTogether = flag.Int("soak.together", runtime.NumCPU(), "how many run at once")
	soakSeed     = flag.Uint64("soak.seed", 0, "decides the order of the runs and of their specs (default a new one)")
	soakSpinners = flag.Int("soak.spinners", runtime.NumCPU(), "threads that keep the cores busy; 0 where other work does")
	soakSubjects = flag.String("soak.subjects", "", "a regexp that chooses subjects by name")
)

// subject is an operator that gets all the default checks, with default limits.
type subject struct {
	name, profile string
	// fails lists the families that must fail, in order. No other may.
	fails []string
	// exercisesAll says that the situation of each check that is not skipped can arise, and so must.
	exercisesAll bool
}

func subjects() []subject {
	fault := func(with, family string) subject {
		return subject{name: with, profile: faultyProfile(with, configMaps), fails: []string{family}}
	}
	return []subject{
		{name: "stamper", profile: stamperProfile()},
		{name: "slow-in-stages", profile: slowProfile()},
		{name: "real-clock", profile: onTheRealClock(stamperProfile())},
		{name: "throttles-itself", profile: faultyProfile("throttles-itself", configMaps)},
		{name: "holds-a-lease", profile: faultyProfile("holds-a-lease,checks-the-age", configMaps)},
		{name: "sites", profile: sitesProfile(), fails: []string{"scope"}, exercisesAll: true},
		fault("flickers", "scope"),
		fault("grows-child-list", "size"),
		fault("drops-annotations", "preserve"),
		fault("rewrites-at-start", "restart"),
		fault("idle-patch-loop", "quiet"),
		fault("collision-adopts", "collision"),
		fault("rollout-replaces-metadata", "coexist"),
		fault("quota-reports-anew", "failure"),
		fault("history-per-metadata-change", "churn"),
		fault("resync-stamps", "resync"),
		fault("sweeps-decoys", "scope"),
		fault("keeps-a-log", "size"),
		fault("loops-when-old", "quiet"),
	}
}

// slowProfile has an operator that takes two seconds over each change, and shows its stage in the status.
func slowProfile() string {
	return fmt.Sprintf(`name: faulty
operator: {command: [faulty, --labels=demo/managed=true, --with=finishes-late, --resource=widgets.v1.demo.example]}
setup: [%q]
watches: [{sample: %q, filter: {labels: demo/managed=true}, ready: 'object.status.detail.startsWith("done")'}]
`, inRepository("test/testdata/crds.yaml"), inRepository("test/testdata/widget.yaml"))
}

// sitesProfile has the tutorial's operator, which waits for its pods, with its one bug.
func sitesProfile() string {
	return fmt.Sprintf(`name: sites
operator: {command: [sites], kustomize: %q}
watches: [{sample: %q, filter: {labels: sites.example/managed=true}}]
`, inRepository("examples/sites/config/default"), inRepository("examples/sites/config/samples/site.yaml"))
}

// procsValues are those of `handsoff run --procs`. 0 stands for Ginkgo.
var procsValues = []int{4, 8, 64, 0}

type outcome string

const (
	right        outcome = "right"
	wrong        outcome = "wrong"
	inconclusive outcome = "inconclusive"
)

func (s subject) outcomeOf(r *run) outcome {
	switch passed := r.ProcessState.Success(); {
	case r.report.Verdict == "inconclusive" && !passed:
		return inconclusive
	case s.exercisesAll && len(r.notExercised()) > 0:
		return wrong
	case s.fails == nil && passed && r.report.Verdict == "pass":
		return right
	case s.fails != nil && !passed && slices.Equal(r.failedFamilies(), s.fails):
		return right
	}
	return wrong
}

// tally counts the outcomes on an idle machine, and on a busy one.
type tally struct{ idle, busy map[outcome]int }

func (t tally) String() string {
	words := func(count map[outcome]int) string {
		return fmt.Sprintf("%d right, %d wrong, %d inconclusive", count[right], count[wrong], count[inconclusive])
	}
	return "idle " + words(t.idle) + "; busy " + words(t.busy)
}

type soak struct {
	subjects []subject
	random   *rand.Rand

	mu    sync.Mutex
	tally tally
}

func TestSoak(t *testing.T) {
	g := NewWithT(t)
	chosen, err := regexp.Compile(*soakSubjects)
	g.Expect(err).To(Succeed())
	seed := cmp.Or(*soakSeed, rand.Uint64N(1e6)+1)
	t.Log("seed", seed)
	s := &soak{
		subjects: slices.DeleteFunc(subjects(), func(s subject) bool { return !chosen.MatchString(s.name) }),
		random:   rand.New(rand.NewPCG(seed, 0)),
		tally:    tally{idle: map[outcome]int{}, busy: map[outcome]int{}},
	}
	g.Expect(s.subjects).NotTo(BeEmpty(), "-soak.subjects matches none")

	t.Run("idle", func(t *testing.T) { s.half(t, *soakRuns/2, s.tally.idle) })
	t.Run("busy", func(t *testing.T) {
		for range *soakSpinners {
			go spin(t.Context())
		}
		s.half(t, *soakRuns-*soakRuns/2, s.tally.busy)
	})
	t.Log(s.tally)
	g.Expect(s.tally.idle[wrong]+s.tally.busy[wrong]).To(BeZero(), "wrong verdicts")
	g.Expect(s.tally.idle[inconclusive]).To(BeZero(), "inconclusive runs on an idle machine")
}

func spin(ctx context.Context) {
	for ctx.Err() == nil {
		continue
	}
}

// half runs each subject before any runs again, and prints the totals after each run, so that a soak may be cut short.
func (s *soak) half(t *testing.T, runs int, count map[outcome]int) {
	var order []int
	for len(order) < runs {
		order = append(order, s.random.Perm(len(s.subjects))...)
	}
	var group errgroup.Group
	group.SetLimit(*soakTogether)
	for _, i := range order[:runs] {
		subject := s.subjects[i]
		r, how := s.prepare(t, subject)
		group.Go(func() error {
			outcome := subject.outcomeOf(r.finish())
			s.mu.Lock()
			defer s.mu.Unlock()
			count[outcome]++
			fmt.Printf("%-12s %-30s %-24s %6s | %s\n", outcome, subject.name, how, r.took.Round(time.Second), s.tally)
			if outcome != right {
				fmt.Printf("    %s %v %s\n    not exercised: %v\n    see %s\n",
					r.report.Verdict, r.failedFamilies(), r.report.Reason, r.notExercised(), r.saveArtifacts())
			}
			return nil
		})
	}
	_ = group.Wait() // None returns an error.
}

func (s *soak) prepare(t *testing.T, subject subject) (r *run, how string) {
	if procs := procsValues[s.random.IntN(len(procsValues))]; procs > 0 {
		how = fmt.Sprint("--procs=", procs)
		return byHandsoff(t, subject.profile, how), how
	}
	seed := fmt.Sprint("--seed=", s.random.Uint32())
	return byGinkgo(t, subject.profile, 2, "--randomize-all", seed), "ginkgo " + seed
}
