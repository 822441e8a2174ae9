// Package test runs the handsoff binary as a user would, on real local clusters. docs/testing.md says which make target runs what.
package test

import (
	"bytes"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	. "github.com/onsi/gomega"
)

// bin holds handsoff, the example operators, and whatever else the tests share.
var bin string

func TestMain(m *testing.M) {
	flag.Parse()
	var err error
	bin, err = os.MkdirTemp("", "handsoff-test-")
	must(err)
	defer startCleaner()()
	must(buildPrograms())
	m.Run()
	for _, cleanUp := range afterAll {
		cleanUp()
	}
}

func must(err error) {
	if err != nil {
		panic(err)
	}
}

// buildPrograms builds in a child process, which Go's test cache does not see. So these tests need -count=1.
func buildPrograms() error {
	programs := []string{"../cmd/handsoff", "../examples/faulty", "../examples/stamper"}
	if !testing.Short() {
		programs = append(programs, "../cmd/kubetest2-tester-handsoff", "./panicking",
			"../internal/cluster/providers/kops/standin/kops", "github.com/onsi/ginkgo/v2/ginkgo")
	}
	// Linking is quicker with no debug information.
	output, err := exec.Command("go", append([]string{"build", "-ldflags=-w", "-o", bin}, programs...)...).CombinedOutput()
	if err != nil {
		return fmt.Errorf("%w\n%s", err, output)
	}
	return nil
}

// startCleaner starts clean.sh, which outlives this process however that ends. The function has it clean at once.
func startCleaner() (clean func()) {
	cleaner := exec.Command("./clean.sh", bin)
	// Ctrl-C must not reach it.
	cleaner.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	input, err := cleaner.StdinPipe()
	must(err)
	must(cleaner.Start())
	return func() {
		must(input.Close())
		if err := cleaner.Wait(); err != nil {
			panic(fmt.Errorf("clean.sh could not stop the clusters in %s: %w", bin, err))
		}
	}
}

// afterAll is for what several tests share.
var afterAll []func()

// scenario is a profile for the faulty operator. Each empty field has a default.
type scenario struct {
	// with names its faults or habits, and flags replaces its label filter.
	with, flags string
	// watches, limits and operator are YAML in flow style, and more is further top-level keys.
	watches, limits, operator, more string
	// release, if set, has it run in a pod, from testdata/chart with these further values.
	release, values string
	// repairs has its children harmed. Most of its traits do not watch those.
	repairs bool
}

const (
	labelFlag   = "--labels=demo/managed=true"
	labelFilter = "filter: {labels: demo/managed=true}"
)

// stalled has the run stay in its first window, for a test that ends it there.
func (s scenario) stalled() scenario {
	s.operator, s.limits = "clock: real", "window: 10m"
	return s
}

func (s scenario) profile() string {
	if s.flags == "" {
		s.flags = labelFlag
	}
	if s.watches == "" {
		s.watches = "{sample: configmap.yaml, " + labelFilter + "}"
	}
	if !s.repairs && !strings.Contains(s.more, "skip:") {
		s.more += "\nskip: [{check: repair/deleted-child, reason: it does not watch children}, {check: repair/changed-child, reason: the same}]"
	}
	args, _ := json.Marshal(append([]string{"--with=" + s.with}, strings.Fields(s.flags)...))
	launcher := fmt.Sprintf("command: [faulty, %s", args[1:])
	if s.release != "" {
		launcher = fmt.Sprintf("namespace: %s, helm: {chart: chart, release: %[1]s, set: {args: %s, %s}}", s.release, args, s.values)
	}
	return fmt.Sprintf("apiVersion: handsoff/v2\nname: faulty\noperator: {%s, %s}\nwatches: [%s]\nlimits: {%s}\n%s\n", launcher, s.operator, s.watches, s.limits, s.more)
}

type report struct {
	Causes                   []struct{ ID, Verdict, Says string }
	Version                  int
	Verdict, Reason, Cluster string
	Notes                    []string
	Clock                    struct {
		Moved    bool
		Seconds  float64
		Obstacle string
	}
	Reached []struct{ Edited string }
	Checks  []check
}

type check struct {
	ID, Verdict, Summary string
	Notes                []string
	Findings             []struct {
		Rule, Message, Why, Fault string
		Fields                    []string
		Object                    struct{ Kind, Namespace, Name string }
	}
}

// run is one call of handsoff, with a folder and a TMPDIR of its own.
type run struct {
	*WithT
	*exec.Cmd
	t      *testing.T
	output bytes.Buffer
	tmp    string
	// keptIn is the folder of the shared cluster that it uses, whose processes outlive it.
	keptIn string
	report report
}

// prepare returns a `handsoff run` on a cluster of its own. It skips the test under -short.
func prepare(t *testing.T, profile string, args ...string) *run {
	t.Helper()
	if testing.Short() {
		t.Skip("`make test-live` runs this")
	}
	return newRun(t, profile, args...)
}

// newRun is prepare for the runs of `make test`.
func newRun(t *testing.T, profile string, args ...string) *run {
	t.Helper()
	r := newCall(t, append([]string{"run", "-f", "profile.yaml"}, args...)...)
	r.Expect(os.CopyFS(r.Dir, os.DirFS("testdata"))).To(Succeed())
	r.write("profile.yaml", profile)

	tmp, err := os.MkdirTemp("", "run-")
	r.Expect(err).To(Succeed())
	r.tmp = tmp
	r.Env = append(os.Environ(), "PATH="+bin+":"+os.Getenv("PATH"), "TMPDIR="+tmp, "ARTIFACTS=")
	t.Cleanup(func() {
		if t.Failed() {
			t.Logf("profile:\n%s", profile)
		}
		r.Expect(os.RemoveAll(tmp)).To(Succeed())
	})
	return r
}

// newCall is any call of handsoff, in an empty folder.
func newCall(t *testing.T, args ...string) *run {
	t.Helper()
	r := &run{WithT: NewWithT(t), t: t, Cmd: exec.Command(filepath.Join(bin, "handsoff"), args...)}
	r.Dir, r.Stdout, r.Stderr = t.TempDir(), &r.output, &r.output
	t.Cleanup(func() {
		if t.Failed() {
			t.Logf("output:\n%s", &r.output)
		}
	})
	return r
}

func (r *run) write(name, content string) {
	r.Expect(os.WriteFile(filepath.Join(r.Dir, name), []byte(content), 0o755)).To(Succeed())
}

// finish runs it if it has not been started, and checks what must hold after any outcome.
func (r *run) finish(wantCode int) *run {
	r.t.Helper()
	r.expectExitCode(wantCode)
	r.Eventually(r.leftovers, "30s").Should(BeEmpty(), "left behind")
	if text := r.artifactIfAny("report.json"); text != "" {
		r.report = r.parseReport(text)
	}
	// The report of a run that was killed may be older than the end of its ledger.
	if strings.Contains(r.artifactIfAny("ledger.jsonl"), `"phase":{"name":"judge"`) {
		r.expectTheLedgerToGiveTheSameReport()
	}
	return r
}

func (r *run) expectExitCode(want int) {
	r.t.Helper()
	if r.Process == nil {
		r.Expect(r.Start()).To(Succeed())
	}
	_ = r.Wait() // The exit code is checked.
	r.Expect(r.ProcessState.ExitCode()).To(Equal(want), "exit code")
}

func (r *run) expectTheLedgerToGiveTheSameReport() {
	r.t.Helper()
	again := r.t.TempDir()
	cmd := exec.Command(filepath.Join(bin, "handsoff"), "report", r.artifactPath(""), "--artifacts", again)
	output, _ := cmd.CombinedOutput() // It writes a report for every verdict.
	text, err := os.ReadFile(filepath.Join(again, "report.json"))
	r.Expect(err).To(Succeed(), "%s", output)
	r.Expect(r.parseReport(string(text))).To(BeComparableTo(r.report), "`handsoff report` of the run's ledger")
}

func (r *run) parseReport(text string) (parsed report) {
	r.t.Helper()
	r.Expect(json.Unmarshal([]byte(text), &parsed)).To(Succeed())
	return parsed
}

func (r *run) artifactPath(name string) string { return filepath.Join(r.Dir, "_artifacts", name) }

func (r *run) artifact(name string) string {
	r.t.Helper()
	content, err := os.ReadFile(r.artifactPath(name))
	r.Expect(err).To(Succeed())
	return string(content)
}

// artifactIfAny is artifact for a file that the run may not have written.
func (r *run) artifactIfAny(name string) string {
	r.t.Helper()
	content, err := os.ReadFile(r.artifactPath(name))
	if !errors.Is(err, fs.ErrNotExist) {
		r.Expect(err).To(Succeed())
	}
	return string(content)
}

// leftovers lists the run's temporary files and its processes.
func (r *run) leftovers() []string {
	left, _ := filepath.Glob(filepath.Join(r.tmp, "*"))
	for _, commandLine := range r.processes() {
		left = append(left, commandLine)
	}
	return left
}

// processes maps pids to command lines. Each of the run's processes has its TMPDIR in its arguments or its environment.
func (r *run) processes() map[string]string {
	found := map[string]string{}
	folders, _ := filepath.Glob("/proc/[0-9]*")
	for _, folder := range folders {
		commandLine, _ := os.ReadFile(folder + "/cmdline")
		environment, _ := os.ReadFile(folder + "/environ")
		if r.keptIn != "" && bytes.Contains(slices.Concat(commandLine, environment), []byte(r.keptIn)) {
			continue
		}
		if bytes.Contains(commandLine, []byte(r.tmp+"/")) || bytes.Contains(environment, []byte(r.tmp+"\x00")) {
			found[filepath.Base(folder)] = strings.ReplaceAll(string(commandLine), "\x00", " ")
		}
	}
	return found
}

// with lists the checks that have one of the verdicts.
func (r report) with(verdicts ...string) []string {
	var ids []string
	for _, each := range r.Checks {
		if slices.Contains(verdicts, each.Verdict) {
			ids = append(ids, each.ID)
		}
	}
	return ids
}

func (r report) check(id string) check {
	return r.Checks[slices.IndexFunc(r.Checks, func(each check) bool { return each.ID == id })]
}

// messages joins a check's findings.
func (c check) messages() string {
	var text string
	for _, finding := range c.Findings {
		text += finding.Message + "\n"
	}
	return text
}
