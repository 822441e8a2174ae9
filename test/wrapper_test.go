package test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	. "github.com/onsi/gomega"
)

// withWrapper makes the run hack/ginkgo-e2e.sh. Its output is a file, since Wait would outwait whoever holds a pipe.
func (r *run) withWrapper(args ...string) *run {
	script, err := filepath.Abs("../hack/ginkgo-e2e.sh")
	r.Expect(err).To(Succeed())
	r.Path, r.Args = script, append([]string{script}, args...)
	r.Env = append(r.Env, "HANDSOFF_PROFILE="+filepath.Join(r.Dir, "profile.yaml"), "ARTIFACTS=_artifacts", "GOMAXPROCS=2")
	r.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}

	log, err := os.Create(filepath.Join(r.Dir, "build-log.txt"))
	r.Expect(err).To(Succeed())
	r.Stdout, r.Stderr = log, log
	r.t.Cleanup(func() {
		r.output.WriteString(r.buildLog())
		log.Close()
	})
	return r.killLeftoversAtTheEnd()
}

// killLeftoversAtTheEnd keeps a case that fails from leaving a run with an hour to go.
func (r *run) killLeftoversAtTheEnd() *run {
	r.t.Cleanup(func() {
		for pid := range r.processes() {
			if number, err := strconv.Atoi(pid); err == nil {
				_ = syscall.Kill(number, syscall.SIGKILL) // It may have ended.
			}
		}
	})
	return r
}

func (r *run) buildLog() string {
	content, _ := os.ReadFile(filepath.Join(r.Dir, "build-log.txt")) // Callers assert on the text.
	return string(content)
}

// finishCleanly is finish for a process that may exit only after the cleanup.
func (r *run) finishCleanly(wantCode int) *run {
	r.t.Helper()
	if r.Process == nil {
		r.Expect(r.Start()).To(Succeed())
	}
	_ = r.Wait() // finish checks the exit code.
	r.Expect(r.leftovers()).To(BeEmpty(), "left when it exited")
	return r.finish(wantCode)
}

const whenIdle = `"phase":{"name":"idle"`

// idleWithAFinding is the profile of a run that finds a fault, and then waits for an hour.
var idleWithAFinding = scenario{with: "flickers"}.stalled().profile()

func (r *run) expectInterruptedWithItsFinding() {
	r.t.Helper()
	r.Expect(r.report.with("fail")).To(ContainElement("scope/created"))
	r.Expect(r.failures()).To(And(
		HaveKeyWithValue("scope/created", ContainSubstring("is outside the filter")),
		HaveKeyWithValue("handsoff/run", ContainSubstring("interrupted")),
	))
}

func TestTheWrapperSurvivesEachSignal(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		signals []syscall.Signal
		toGroup bool
	}{
		"INT, as on Prow's timeout":        {signals: []syscall.Signal{syscall.SIGINT}},
		"INT and TERM, as on Prow's abort": {signals: []syscall.Signal{syscall.SIGINT, syscall.SIGTERM}},
		"INT and TERM to its group":        {signals: []syscall.Signal{syscall.SIGINT, syscall.SIGTERM}, toGroup: true},
		"KILL":                             {signals: []syscall.Signal{syscall.SIGKILL}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := prepare(t, idleWithAFinding)
			r.withWrapper("--suite", r.suite(), "--", "--only=scope/created").startUntil(whenIdle)
			target := r.Process.Pid
			if c.toGroup {
				target = -target
			}
			for _, signal := range c.signals {
				r.Expect(syscall.Kill(target, signal)).To(Succeed())
			}
			if c.signals[0] == syscall.SIGKILL {
				r.finish(-1)
			} else {
				r.finishCleanly(1)
			}
			r.expectInterruptedWithItsFinding()
			r.Expect(r.buildLog()).To(ContainSubstring("FAIL scope/created"))
			r.Expect(strings.Count(r.buildLog(), "\n")).To(BeNumerically("<", 200), "lines in the build log")
		})
	}
}

func TestTheWrapperWaitsForTheCleanupWhenGinkgoDies(t *testing.T) {
	t.Parallel()
	r := prepare(t, idleWithAFinding)
	r.withWrapper("--suite", r.suite(), "--", "--only=scope/created").startUntil(whenIdle)
	r.kill("/ginkgo -p ")
	r.finishCleanly(1).expectInterruptedWithItsFinding()
}

func TestTheWrapperHoldsALeaseUntilAPassingRunIsOver(t *testing.T) {
	t.Parallel()
	r := prepare(t, scenario{}.profile())
	reportAtRelease := make(chan string, 1)
	boskos := http.NewServeMux()
	boskos.HandleFunc("POST /acquire", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, `{"name":"project-7"}`) })
	boskos.HandleFunc("POST /release", func(http.ResponseWriter, *http.Request) { reportAtRelease <- r.artifact("report.json") })
	server := httptest.NewServer(boskos)
	defer server.Close()
	r.write("prepare.sh", "#!/bin/sh\necho \"preparing $HANDSOFF_KOPS_PROJECT\"\nexec \"$@\"\n")

	r.withWrapper("--boskos", server.URL, "--lease=gce-project", "--via", filepath.Join(r.Dir, "prepare.sh"),
		"--suite", r.suite(), "--", "--only=scope/created").finishCleanly(0)
	r.Expect(r.failures()).To(BeEmpty())
	r.Expect(r.buildLog()).To(And(ContainSubstring("preparing project-7"), ContainSubstring("handsoff: PASS")))
	r.Expect(reportAtRelease).To(Receive(Equal(r.artifact("report.json"))))
}

func TestTheWrapperReportsWhyTheSuiteDidNotStart(t *testing.T) {
	t.Parallel()
	for message, args := range map[string][]string{
		"undefined: missing":                    {"--suite", "broken"},
		"no kops at <url>]]>":                   {"--via", "fails.sh"},
		"ginkgo ran no check":                   {"--via", "idles.sh"},
		"the suite's flags go after --":         {"--only=scope"},
		"set $ARTIFACTS in place of --artifact": {"--", "--artifacts=elsewhere"},
	} {
		t.Run(message, func(t *testing.T) {
			t.Parallel()
			r := prepare(t, "")
			r.writeBrokenSuite()
			r.write("fails.sh", "#!/bin/sh\nprintf '\\033[31mno kops\\033[0m at <url>]]>\\0'\nexit 3\n")
			r.write("idles.sh", "#!/bin/sh\n")
			r.Expect(os.Mkdir(filepath.Join(r.Dir, "_artifacts"), 0o755)).To(Succeed())
			r.write("_artifacts/report.json", `{"verdict": "pass", "reason": "an earlier run's"}`)
			if args[0] == "--suite" || args[0] == "--via" {
				args[1] = filepath.Join(r.Dir, args[1])
			}
			r.withWrapper(args...).finishCleanly(1)
			r.Expect(r.failures()).To(HaveKeyWithValue("handsoff/run", ContainSubstring(message)))
			r.Expect(r.report.Verdict).To(BeEmpty())
		})
	}
}

func TestTheWrapperFailsACaseWhenGinkgoFailsAfterAPass(t *testing.T) {
	t.Parallel()
	r := prepare(t, "")
	r.write("late.sh", "#!/bin/sh\necho '{\"verdict\": \"pass\"}' >\"$ARTIFACTS/report.json\"\nexit 197\n")
	r.withWrapper("--via", filepath.Join(r.Dir, "late.sh")).finishCleanly(1)
	r.Expect(r.artifact("junit_wrapper.xml")).To(MatchRegexp(`<failure message="error: the checks passed, but .* failed \(exit status 197\)`))
}

func (r *run) writeBrokenSuite() {
	r.Expect(os.Mkdir(filepath.Join(r.Dir, "broken"), 0o755)).To(Succeed())
	r.write("broken/go.mod", "module broken\n")
	r.write("broken/broken_test.go", "package broken\n\nvar _ = missing\n")
}

func TestTheWrapperIsAbortedWhileTheSuiteCompiles(t *testing.T) {
	t.Parallel()
	for signal, code := range map[syscall.Signal]int{syscall.SIGTERM: 1, syscall.SIGKILL: -1} {
		t.Run(signal.String(), func(t *testing.T) {
			t.Parallel()
			r := prepare(t, "")
			r.writeBrokenSuite()
			// This compiler never finishes, and misses the INT as one does that starts just after it.
			realGo, err := exec.LookPath("go")
			r.Expect(err).To(Succeed())
			r.write("go", "#!/bin/sh\n[ \"$1\" = test ] || exec '"+realGo+"' \"$@\"\ntrap '' INT\nexec sleep 3600\n")
			r.write("slow.sh", "#!/bin/sh\nginkgo=$(go tool -n ginkgo)\nshift 3\nPATH='"+r.Dir+"':$PATH exec \"$ginkgo\" \"$@\"\n")
			r.withWrapper("--via", filepath.Join(r.Dir, "slow.sh"), "--suite", filepath.Join(r.Dir, "broken"))
			r.Expect(r.Start()).To(Succeed())
			r.Eventually(r.processes, "3m", "50ms").Should(ContainElement("sleep 3600 "))
			r.Expect(r.failures()).To(HaveKeyWithValue("handsoff/run", ContainSubstring("ended before the suite started")))

			r.Expect(r.Process.Signal(signal)).To(Succeed())
			r.finish(code)
			r.Expect(r.failures()).To(HaveKeyWithValue("handsoff/run", ContainSubstring("did not start: the job was aborted")))
		})
	}
}

func TestTheWrapperFailsACaseWhenItCannotEvenBeBuilt(t *testing.T) {
	t.Parallel()
	r := prepare(t, "").withWrapper()
	r.Env = append(r.Env, "GOFLAGS=-no-such-flag")
	r.finishCleanly(1)
	r.Expect(r.failures()).To(HaveKey("handsoff/run"))
}
