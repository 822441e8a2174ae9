package test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	. "github.com/onsi/gomega"
)

// behind prepares a run whose operator is started by a script, in which "$@" is its command.
func behind(t *testing.T, script string, s scenario, args ...string) *run {
	r := prepare(t, strings.Replace(s.profile(), "command: [", "command: [./launch.sh, ", 1), args...)
	r.write("launch.sh", "#!/bin/sh\n"+script+"\n")
	return r
}

func TestAnOperatorInTheBackgroundIsJudgedLikeAnyOther(t *testing.T) {
	t.Parallel()
	// The helper that fails is not the operator, and the one that drains shows the grace period.
	r := behind(t, `setsid "$@" &
(sleep 1; exit 1) &
setsid sh -c 'trap "sleep 1; echo drained; exit" TERM; sleep 1000 & wait' &`, scenario{}, "--only", "scope/restart").finish(0)
	r.Expect(r.artifact("logs/faulty.log")).To(ContainSubstring("drained"))
}

func TestACrashInTheBackgroundIsAnExitAlthoughAHelperLives(t *testing.T) {
	t.Parallel()
	r := behind(t, `"$@" & echo $! > pid; sleep 1000 &`, scenario{}.stalled(), "--only", "scope/created")
	r.startUntil(whenIdle)
	text, err := os.ReadFile(filepath.Join(r.Dir, "pid"))
	r.Expect(err).To(Succeed())
	pid, err := strconv.Atoi(strings.TrimSpace(string(text)))
	r.Expect(err).To(Succeed())
	r.Expect(syscall.Kill(pid, syscall.SIGKILL)).To(Succeed())
	r.Expect(r.finish(3).report.Reason).To(HavePrefix("faulty did not keep running (signal: killed)"))
}

func TestTheOperatorEndsWhenTheRunnerIsKilled(t *testing.T) {
	t.Parallel()
	r := behind(t, `setsid sleep 1000 & setsid "$@"; sleep 1000`, scenario{}.stalled(), "--only", "scope/created")
	r.startUntil(whenIdle)
	for pid := range r.processes() {
		environment, _ := os.ReadFile("/proc/" + pid + "/environ") // It may have ended.
		if number, _ := strconv.Atoi(pid); strings.Contains(string(environment), "HANDSOFF_INTERNAL_CONDUCTOR=") {
			r.Expect(syscall.Kill(number, syscall.SIGKILL)).To(Succeed())
		}
	}
	r.finish(4)
}

func TestARequestWhileTheOperatorShouldBeDownIsADoubt(t *testing.T) {
	t.Parallel()
	// The test plays a service manager: the script only asks it to start the operator.
	r := behind(t, `echo "$KUBECONFIG" > asked; exec sleep 1000`, scenario{}, "--only", "scope/restart")
	r.Expect(r.Start()).To(Succeed())
	var kubeconfig []byte
	r.Eventually(func() []byte {
		kubeconfig, _ = os.ReadFile(filepath.Join(r.Dir, "asked")) // It is not there at first.
		return kubeconfig
	}, "3m").Should(HaveSuffix("\n"))
	service := exec.CommandContext(t.Context(), filepath.Join(bin, "faulty"), labelFlag)
	service.Env = []string{"KUBECONFIG=" + strings.TrimSpace(string(kubeconfig))}
	r.Expect(service.Start()).To(Succeed())
	t.Cleanup(func() { _ = service.Wait() }) // The test's end kills it.

	r.Expect(r.finish(3).report.Reason).To(HavePrefix("faulty made a request while it should have been down ("))
}
