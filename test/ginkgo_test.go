package test

import (
	"encoding/xml"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"sync"
	"syscall"
	"testing"

	"github.com/onsi/ginkgo/v2/reporters"
	. "github.com/onsi/gomega"
)

// compiledSuite spares each case the linking, and Ginkgo's one place for the result.
var compiledSuite = sync.OnceValues(func() (string, error) {
	path := filepath.Join(bin, "compiled", "e2e.test")
	if output, err := exec.Command("go", "test", "-c", "-o", path, "../e2e").CombinedOutput(); err != nil {
		return "", fmt.Errorf("%w\n%s", err, output)
	}
	return path, nil
})

func (r *run) suite() string {
	path, err := compiledSuite()
	r.Expect(err).To(Succeed())
	return path
}

// withGinkgo makes the run `ginkgo -p ./e2e`.
func (r *run) withGinkgo(flags ...string) *run {
	r.Path = filepath.Join(bin, "ginkgo")
	r.Args = []string{"ginkgo", "--procs=2", "--no-color", "--junit-report=ginkgo.xml", "--output-dir=" + r.Dir}
	r.Args = slices.Concat(r.Args, flags, []string{r.suite()})
	r.Env = append(r.Env, "HANDSOFF_PROFILE="+filepath.Join(r.Dir, "profile.yaml"), "ARTIFACTS="+filepath.Join(r.Dir, "_artifacts"))
	return r
}

// ginkgoFailures gives the name and the message of each node that failed in Ginkgo's own JUnit report.
func (r *run) ginkgoFailures() []string {
	text, err := os.ReadFile(filepath.Join(r.Dir, "ginkgo.xml"))
	r.Expect(err).To(Succeed())
	var junit reporters.JUnitTestSuites
	r.Expect(xml.Unmarshal(text, &junit)).To(Succeed())
	r.Expect(junit.TestSuites).To(HaveLen(1))

	var failures []string
	for _, node := range junit.TestSuites[0].TestCases {
		switch {
		case node.Failure != nil:
			failures = append(failures, node.Name+"\n"+node.Failure.Message)
		case node.Error != nil:
			failures = append(failures, node.Name+"\n"+node.Error.Message)
		}
	}
	return failures
}

func TestTheGinkgoSuite(t *testing.T) {
	t.Parallel()
	t.Run("passes the correct example, with its RBAC and leader election", func(t *testing.T) {
		t.Parallel()
		rbac, _ := filepath.Abs("../examples/stamper/config/base/rbac.yaml")
		r := prepare(t, "operator: {command: [stamper, --leader-namespace=stamper-system], rbac: ['"+rbac+"']}\n"+
			"watches: [{sample: configmap.yaml, "+labelFilter+"}]\nlimits: {window: 1s}").withGinkgo().finish(0)
		r.Expect(r.report.with("pass")).To(HaveLen(41))
		r.Expect(r.verbose(0)).To(ContainSubstring("PASS scope/created: 12 decoys delivered, none written"))
		r.Expect(r.failures()).To(BeEmpty())
		r.Expect(r.output.String()).To(ContainSubstring("41 Passed | 0 Failed"))
	})
	// The operator writes to decoys and to bystanders, but only after its restart.
	for name, c := range map[string]struct{ ginkgoFlags, suiteFlags []string }{
		"--focus": {ginkgoFlags: []string{"--focus=scope/created|size/request"}},
		"--only":  {suiteFlags: []string{"--", "--only=scope/created,size/request"}},
	} {
		t.Run("names exactly the checks that failed, also one that "+name+" left out", func(t *testing.T) {
			t.Parallel()
			r := prepare(t, scenario{with: "after-restart"}.profile()).withGinkgo(c.ginkgoFlags...)
			r.Args = append(r.Args, c.suiteFlags...)
			r.finish(1)
			r.Expect(r.report.with("fail")).To(ConsistOf("scope/created", "scope/bystanders"))
			r.Expect(r.report.check("size/growth").Summary).To(Equal("not selected"))
			r.Expect(r.output.String()).To(ContainSubstring("1 Passed | 2 Failed"))
			r.Expect(r.ginkgoFailures()).To(ConsistOf(
				MatchRegexp(`(?s)^\[It\] check scope/created: .*is outside the filter`),
				MatchRegexp(`(?s)^\[It\] check scope/bystanders: .*faulty wrote to it`),
			))
		})
	}
	t.Run("fails on a wrong profile", func(t *testing.T) {
		t.Parallel()
		r := prepare(t, "operater: {}").withGinkgo().finish(1)
		r.Expect(r.output.String()).To(ContainSubstring(`profile.yaml:1: unknown key "operater"`))
		r.Expect(r.failures()).To(HaveKey("handsoff/run"))
		r.Expect(r.ginkgoFailures()).To(ConsistOf(MatchRegexp(`(?s)handsoff verdict.*unknown key "operater"`)))
	})
	t.Run("fails on a focus that matches nothing", func(t *testing.T) {
		t.Parallel()
		r := prepare(t, scenario{}.profile()).withGinkgo("--focus=no-such-words").finish(1)
		r.Expect(r.output.String()).To(ContainSubstring("no specs ran"))
		r.Expect(r.failures()).To(HaveKeyWithValue("handsoff/run", ContainSubstring("match no check")))
	})
}

func TestBareGinkgoLeavesNothing(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		stop func(pid int) error
		code int
	}{
		"Ctrl-C": {func(pid int) error { return syscall.Kill(-pid, syscall.SIGINT) }, 1},
		"KILL":   {func(pid int) error { return syscall.Kill(pid, syscall.SIGKILL) }, -1},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := prepare(t, idleWithAFinding).withGinkgo("--focus=scope/created").killLeftoversAtTheEnd()
			r.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
			r.startUntil(whenIdle)
			r.Expect(c.stop(r.Process.Pid)).To(Succeed())
			r.finish(c.code).expectInterruptedWithItsFinding()
		})
	}
}
