package kops

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/handsoff-e2e/handsoff/internal/base/logs"
	"github.com/handsoff-e2e/handsoff/internal/base/redact"
	"github.com/handsoff-e2e/handsoff/internal/cluster"
)

// standinDir takes the stand-in, once a test needs it.
var standinDir string

func TestMain(m *testing.M) {
	var err error
	if standinDir, err = os.MkdirTemp("", "kops-standin-"); err != nil {
		panic(err)
	}
	defer os.RemoveAll(standinDir)
	m.Run()
}

var buildStandin = sync.OnceValue(func() error {
	if output, err := exec.Command("go", "build", "-o", standinDir, "./standin/kops").CombinedOutput(); err != nil {
		return fmt.Errorf("%w\n%s", err, output)
	}
	return nil
})

const (
	awsSpec = "cloud: aws\nzones: [us-east-2a]\nreleases: [1.34.3]\nadminAccess: [127.0.0.1/32]\nvalidation: {passes: 2, interval: 10ms}\n"
	gceSpec = "cloud: gce\nzones: [us-central1-b]\nreleases: [1.34.3]\nadminAccess: [127.0.0.1/32]\n"
)

// bench is a machine with an empty state store.
type bench struct {
	*WithT
	t     *testing.T
	store string
}

// newBench uses the kops in dir, and nothing of the caller's environment that would steer it.
func newBench(t *testing.T, dir string) *bench {
	// The printed commands must hold for this name too.
	b := &bench{WithT: NewWithT(t), t: t, store: filepath.Join(t.TempDir(), "it's a $store")}
	b.Expect(os.Mkdir(b.store, 0o700)).To(Succeed())
	b.setenv("PATH="+dir+":"+os.Getenv("PATH"), "KOPS_STATE_STORE=file://"+b.store, "JOB_NAME=periodic-a",
		"XDG_STATE_HOME="+t.TempDir(), "KUBECONFIG="+filepath.Join(t.TempDir(), "config"),
		"HANDSOFF_KOPS_ADMIN_ACCESS=", "HANDSOFF_KOPS_PROJECT=", "STANDIN_KOPS_FAIL=", "STANDIN_KOPS_HANG=", "STANDIN_KOPS_RETRIES=0")
	return b
}

func newStandinBench(t *testing.T, variables ...string) *bench {
	if testing.Short() {
		t.Skip("`make test-core` runs the tests that need the stand-in")
	}
	NewWithT(t).Expect(buildStandin()).To(Succeed())
	b := newBench(t, standinDir)
	b.setenv(variables...)
	return b
}

func (b *bench) setenv(variables ...string) {
	for _, variable := range variables {
		name, value, _ := strings.Cut(variable, "=")
		b.t.Setenv(name, value)
	}
}

func (b *bench) clusters() []string {
	var names []string
	entries, err := os.ReadDir(b.store)
	b.Expect(err).To(Succeed())
	for _, entry := range entries {
		if _, err := os.Stat(filepath.Join(b.store, entry.Name(), "config")); err == nil {
			names = append(names, entry.Name())
		}
	}
	return names
}

func (b *bench) calls() string {
	text, _ := os.ReadFile(filepath.Join(b.store, "calls.log")) // There is none until kops has run.
	return string(text)
}

func (b *bench) steps() []string {
	var steps []string
	for line := range strings.Lines(b.calls()) {
		steps = append(steps, strings.Fields(line)[0])
	}
	return steps
}

// paste runs the command that follows a label in a message, as a person would.
func (b *bench) paste(message, label, dir string) {
	_, command, found := strings.Cut(message, label)
	b.Expect(found).To(BeTrue(), message)
	command, _, _ = strings.Cut(command, "\n")
	shell := exec.Command("sh", "-c", command)
	shell.Dir, shell.Env = dir, append(os.Environ(), "KOPS_STATE_STORE=", "STANDIN_KOPS_FAIL=", "STANDIN_KOPS_HANG=")
	output, err := shell.CombinedOutput()
	b.Expect(err).To(Succeed(), string(output))
}

// run is one use of the provider.
type run struct {
	*Cluster
	bench           *bench
	lent            cluster.Host
	progress, notes []string
}

func (b *bench) newRun(spec string) *run {
	r, secrets := &run{Cluster: &Cluster{Config: writeSpec(b.t, spec)}, bench: b}, &redact.Secrets{}
	r.lent = cluster.Host{
		Dir: b.t.TempDir(), Logs: logs.NewSet(secrets), Secrets: secrets, Fail: func(err error) { b.t.Error(err) },
		Progress: func(line string) { b.t.Log(line); r.progress = append(r.progress, line) },
		Note:     func(line string) { r.notes = append(r.notes, line) },
	}
	return r
}

func writeSpec(t *testing.T, spec string) string {
	path := filepath.Join(t.TempDir(), "spec.yaml")
	NewWithT(t).Expect(os.WriteFile(path, []byte(spec), 0o600)).To(Succeed())
	return path
}

func (r *run) up() error {
	_, err := r.Up(r.bench.t.Context(), r.lent)
	return err
}

// upUntilHanging cancels Up once the stand-in hangs.
func (r *run) upUntilHanging(cause error) error {
	ctx, cancel := context.WithCancelCause(r.bench.t.Context())
	defer cancel(nil)
	ended := make(chan error, 1)
	go func() {
		_, err := r.Up(ctx, r.lent)
		ended <- err
	}()
	r.bench.Eventually(r.bench.steps, "3m").Should(ContainElement("hanging"))
	cancel(cause)
	return <-ended
}

// published maps the name of each log to what CI would show.
func (r *run) published() map[string]string {
	dir, files := r.bench.t.TempDir(), map[string]string{}
	r.bench.Expect(r.lent.Logs.Publish(dir)).To(Succeed())
	r.bench.Expect(fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		text, err := os.ReadFile(filepath.Join(dir, name))
		files[name] = string(text)
		return err
	})).To(Succeed())
	return files
}
