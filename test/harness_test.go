// Package test runs the handsoff binary as a user would, each case on a real local cluster of its own.
package test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
)

// bin holds handsoff and the example operators.
var bin string

func TestMain(m *testing.M) {
	var err error
	if bin, err = os.MkdirTemp("", "handsoff-test-bin-"); err != nil {
		panic(err)
	}
	defer os.RemoveAll(bin)
	build := exec.Command("go", "build", "-o", bin, "../cmd/...", "../examples/faulty", "../examples/stamper", "./panicking",
		"../framework/internal/cluster/providers/kops/standin/kops", "github.com/onsi/ginkgo/v2/ginkgo")
	if output, err := build.CombinedOutput(); err != nil {
		panic(fmt.Sprintf("%v\n%s", err, output))
	}
	m.Run()
	for _, cleanUp := range afterAll {
		cleanUp()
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
}

const (
	labelFlag   = "--labels=demo/managed=true"
	labelFilter = "filter: {labels: demo/managed=true}"
)

func (s scenario) profile() string {
	if s.flags == "" {
		s.flags = labelFlag
	}
	if s.watches == "" {
		s.watches = "{sample: configmap.yaml, " + labelFilter + "}"
	}
	if s.limits == "" {
		s.limits = "window: 1s"
	}
	args, _ := json.Marshal(append([]string{"--with=" + s.with}, strings.Fields(s.flags)...))
	launcher := fmt.Sprintf("command: [faulty, %s", args[1:])
	if s.release != "" {
		launcher = fmt.Sprintf("namespace: %s, helm: {chart: chart, release: %[1]s, set: {args: %s, %s}}", s.release, args, s.values)
	}
	return fmt.Sprintf("name: faulty\noperator: {%s, %s}\nwatches: [%s]\nlimits: {%s}\n%s\n", launcher, s.operator, s.watches, s.limits, s.more)
}

type report struct {
	Version                  int
	Verdict, Reason, Cluster string
	Notes                    []string
	Checks                   []check
}

type check struct {
	ID, Verdict, Summary string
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
	report report
}

func prepare(t *testing.T, profile string, args ...string) *run {
	t.Helper()
	r := &run{WithT: NewWithT(t), t: t}
	r.Cmd = exec.Command(filepath.Join(bin, "handsoff"), append([]string{"run", "-f", "profile.yaml"}, args...)...)
	r.Dir, r.Stdout, r.Stderr = t.TempDir(), &r.output, &r.output
	r.Expect(os.CopyFS(r.Dir, os.DirFS("testdata"))).To(Succeed())
	r.write("profile.yaml", profile)

	var err error
	r.tmp, err = os.MkdirTemp("", "run-")
	r.Expect(err).To(Succeed())
	r.Env = append(os.Environ(), "PATH="+bin+":"+os.Getenv("PATH"), "TMPDIR="+r.tmp, "ARTIFACTS=")
	t.Cleanup(func() {
		if t.Failed() {
			t.Logf("profile:\n%s\noutput:\n%s", profile, &r.output)
		}
		r.Expect(os.RemoveAll(r.tmp)).To(Succeed())
	})
	return r
}

func (r *run) write(name, content string) {
	r.Expect(os.WriteFile(filepath.Join(r.Dir, name), []byte(content), 0o755)).To(Succeed())
}

// finish runs it if it has not been started, and checks what must hold after any outcome.
func (r *run) finish(wantCode int) *run {
	r.t.Helper()
	if r.Process == nil {
		r.Expect(r.Start()).To(Succeed())
	}
	_ = r.Wait() // The exit code is checked.
	r.Expect(r.ProcessState.ExitCode()).To(Equal(wantCode), "exit code")
	r.Eventually(r.leftovers, "30s").Should(BeEmpty(), "left behind")
	if text := r.artifact("report.json"); text != "" {
		r.Expect(json.Unmarshal([]byte(text), &r.report)).To(Succeed())
	}
	return r
}

func (r *run) artifact(name string) string {
	content, _ := os.ReadFile(filepath.Join(r.Dir, "_artifacts", name)) // Callers assert on the text.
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
