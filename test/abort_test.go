package test

import (
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	. "github.com/onsi/gomega"
)

func TestAnInterruptedRunIsNotGreenAndLeavesNothing(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		with, when      string
		signals         []syscall.Signal
		code            int
		verdict, chores string
	}{
		"INT while the cluster starts":   {"", `"name":"cluster"`, []syscall.Signal{syscall.SIGINT}, 4, "error", "error skip pass pass"},
		"INT while the operator starts":  {"never-watches", `"name":"start"`, []syscall.Signal{syscall.SIGINT}, 4, "error", "pass error pass pass"},
		"INT and TERM after a finding":   {"flickers", whenIdle, []syscall.Signal{syscall.SIGINT, syscall.SIGTERM}, 1, "fail", "pass pass pass pass"},
		"KILL while a spec has findings": {"flickers", `"evidence":{"check":"size/growth"`, []syscall.Signal{syscall.SIGKILL}, -1, "fail", "pass pass pass pass"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := prepare(t, scenario{with: c.with}.stalled().profile(), "--only", "scope/created,size/growth")
			r.startUntil(c.when)
			for _, signal := range c.signals {
				r.Expect(r.Process.Signal(signal)).To(Succeed())
			}
			r.finish(c.code)
			r.Expect(r.report.Verdict).To(Equal(c.verdict))
			r.Expect(r.chores()).To(Equal(c.chores))
			r.Expect(r.failures()).To(HaveKey("handsoff/run"))
		})
	}
}

func TestAPanicInASuiteKeepsTheFindingsAndLeavesNothing(t *testing.T) {
	t.Parallel()
	r := prepare(t, scenario{with: "flickers"}.stalled().profile())
	r.Path, r.Args = filepath.Join(bin, "panicking"), []string{"panicking", "--profile=profile.yaml"}
	r.finish(2)
	r.Expect(r.failures()).To(And(
		HaveKeyWithValue("handsoff/run", ContainSubstring("the run was interrupted")),
		HaveKeyWithValue("test/panics", ContainSubstring("is outside the filter")),
	))
}

func TestAnInterruptKeepsTheVerdictsThatWereReached(t *testing.T) {
	t.Parallel()
	r := prepare(t, scenario{}.stalled().profile(), "--only", "size/growth,quiet/idle")
	r.startUntil(whenIdle)
	r.Eventually(r.output.String, "20s").
		Should(ContainSubstring("waiting for the end of the window (quiet/idle"))
	r.Expect(r.Process.Signal(syscall.SIGINT)).To(Succeed())
	r.finish(4)
	r.Expect(r.outcomes()).To(And(HaveKeyWithValue("size/growth", "pass"), HaveKeyWithValue("quiet/idle", "error")))
}

// kill ends those of the run's processes whose command line holds the text.
func (r *run) kill(text string) {
	for pid, commandLine := range r.processes() {
		if number, _ := strconv.Atoi(pid); strings.Contains(commandLine, text) {
			r.Expect(syscall.Kill(number, syscall.SIGKILL)).To(Succeed())
		}
	}
}

func TestTheAPIServersDeathIsAnErrorThatKeepsTheFindings(t *testing.T) {
	t.Parallel()
	r := prepare(t, scenario{with: "flickers"}.stalled().profile(), "--only", "scope/created")
	r.startUntil(whenIdle)

	second := prepare(t, scenario{}.profile(), "--artifacts", filepath.Join(r.Dir, "_artifacts")).finish(2)
	second.Expect(second.output.String()).To(ContainSubstring("another run is writing to"))

	r.kill("/kube-apiserver ")
	r.finish(1)
	r.Expect(r.report.Reason).To(HavePrefix("kube-apiserver ended (signal: killed)"))
	r.Expect(r.outcomes()).To(And(HaveKeyWithValue("handsoff/run", "error"), HaveKeyWithValue("scope/created", "fail")))
}
