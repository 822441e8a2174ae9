//go:build bench

// Package bench measures the handsoff binary as a user runs it. Each figure is a ratio within one round, as the median of the rounds.
package bench

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"
)

// bin holds handsoff, the compiled suite, the operators and the baseline. make bench builds them.
var bin = inRepository("bin/bench")

func inRepository(path string) string {
	root, _ := filepath.Abs("../..") // go test has just entered this folder.
	return filepath.Join(root, path)
}

const (
	configMaps = "examples/stamper/configmap.yaml"
	pods       = "examples/kopf/pod.yaml"
)

func stamperProfile() string {
	return fmt.Sprintf("name: stamper\noperator: {command: [stamper, --leader-namespace=stamper-system], rbac: [%q]}\n", inRepository("examples/stamper/config/base/rbac.yaml")) +
		watching(configMaps)
}

func faultyProfile(with, sample string) string {
	resource := map[string]string{configMaps: "configmaps.v1.", pods: "pods.v1."}[sample]
	return fmt.Sprintf("name: faulty\noperator: {command: [faulty, --labels=demo/managed=true, --with=%s, --resource=%s]}\n", with, resource) +
		watching(sample) + "skip: [{check: repair/deleted-child, reason: it does not watch children}, {check: repair/changed-child, reason: the same}]\n"
}

func onTheRealClock(profile string) string {
	return strings.Replace(profile, "operator: {", "operator: {clock: real, ", 1)
}

func watching(sample string) string {
	return fmt.Sprintf("watches: [{sample: %q, filter: {labels: demo/managed=true}}]\n", inRepository(sample))
}

// run is one call of a program in bin, with a folder of its own.
type run struct {
	*exec.Cmd
	tb testing.TB
	// keptBy is the run that started its kept cluster, whose daemon counts towards its memory.
	keptBy *run

	took   time.Duration
	output string
	// peak is the harness's memory in bytes, if that was asked for.
	peak   float64
	report struct {
		Verdict, Reason, KubernetesVersion string
		Notes                              []string
		Checks                             []struct {
			ID, Verdict, Summary string
			NotExercised         []string
		}
	}
}

func prepare(tb testing.TB, profile, program string, args ...string) *run {
	r := &run{Cmd: exec.Command(filepath.Join(bin, program), args...), tb: tb}
	r.Dir = tb.TempDir()
	path := filepath.Join(r.Dir, "handsoff.yaml")
	NewWithT(tb).Expect(os.WriteFile(path, []byte(profile), 0o644)).To(Succeed())
	r.Env = append(os.Environ(), "PATH="+bin+":"+os.Getenv("PATH"), "HANDSOFF_PROFILE="+path, "ARTIFACTS="+r.artifacts())
	return r
}

func byHandsoff(tb testing.TB, profile string, flags ...string) *run {
	return prepare(tb, profile, "handsoff", append([]string{"run"}, flags...)...)
}

func byGinkgo(tb testing.TB, profile string, processes int, flags ...string) *run {
	return prepare(tb, profile, "ginkgo", append(flags, fmt.Sprint("--procs=", processes), filepath.Join(bin, "e2e.test"))...)
}

func (r *run) artifacts() string { return filepath.Join(r.Dir, "_artifacts") }

func (r *run) finish() *run {
	began := time.Now()
	output, _ := r.CombinedOutput() // Callers check the verdict.
	r.took, r.output = time.Since(began), string(output)
	if text, err := os.ReadFile(filepath.Join(r.artifacts(), "report.json")); err == nil {
		NewWithT(r.tb).Expect(json.Unmarshal(text, &r.report)).To(Succeed())
	}
	return r
}

// cpuTime includes the cluster's and the operator's, unless the cluster is kept.
func (r *run) cpuTime() time.Duration { return r.ProcessState.UserTime() + r.ProcessState.SystemTime() }

// failedFamilies is sorted.
func (r *run) failedFamilies() (families []string) {
	for _, check := range r.report.Checks {
		if family, _, _ := strings.Cut(check.ID, "/"); check.Verdict == "fail" {
			families = append(families, family)
		}
	}
	slices.Sort(families)
	return slices.Compact(families)
}

func (r *run) notExercised() (ids []string) {
	for _, check := range r.report.Checks {
		if len(check.NotExercised) > 0 {
			ids = append(ids, check.ID)
		}
	}
	return ids
}

func (r *run) mustPass() *run {
	NewWithT(r.tb).Expect(r.ProcessState.ExitCode()).To(BeZero(), r.output)
	return r
}

func (r *run) mustFail(family string) *run {
	NewWithT(r.tb).Expect(r.failedFamilies()).To(ContainElement(family), r.output)
	return r
}

func (r *run) artifactBytes() (total float64) {
	NewWithT(r.tb).Expect(filepath.WalkDir(r.artifacts(), func(_ string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		info, err := entry.Info()
		if err == nil {
			total += float64(info.Size())
		}
		return err
	})).To(Succeed())
	return total
}

// saveArtifacts copies them and the output to a folder that stays, and returns its path or why there is none.
func (r *run) saveArtifacts() string {
	dir, err := os.MkdirTemp(filepath.Dir(bin), "saved-")
	if err == nil {
		err = errors.Join(os.WriteFile(filepath.Join(dir, "output.txt"), []byte(r.output), 0o644), os.CopyFS(dir, os.DirFS(r.artifacts())))
	}
	if err != nil {
		return err.Error()
	}
	return dir
}

const megabyte = 1e6

// figures holds a value from each round, by its unit.
type figures map[string][]float64

func (f figures) add(unit string, value float64) { f[unit] = append(f[unit], value) }

func (f figures) report(b *testing.B) {
	b.ReportMetric(0, "ns/op")
	for _, unit := range slices.Sorted(maps.Keys(f)) {
		b.ReportMetric(median(f[unit]), unit)
		b.Logf("%s: %.2f", unit, slices.Sorted(slices.Values(f[unit])))
	}
}

func median(values []float64) float64 {
	sorted := slices.Sorted(slices.Values(values))
	return (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]) / 2
}
