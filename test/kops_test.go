package test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	. "github.com/onsi/gomega"
)

// onKops uses the stand-in for kops, which hands out a real control plane. It returns the state store too.
func onKops(t *testing.T, variables ...string) (*run, string) {
	spec, _ := filepath.Abs("../internal/cluster/providers/kops/standin/spec.yaml")
	r, store := prepare(t, scenario{}.profile(), "--provider", "kops", "--cluster-config", spec, "--only", "scope/created"), t.TempDir()
	r.Env = append(append(r.Env, "KOPS_STATE_STORE=file://"+store, "XDG_STATE_HOME="+t.TempDir()), variables...)
	return r, store
}

func clustersIn(store string) ([]string, error) {
	return filepath.Glob(filepath.Join(store, "*", "config"))
}

func TestKopsPassesAfterManyValidationsAndSaysLittle(t *testing.T) {
	t.Parallel()
	r, store := onKops(t)
	r.finish(0)
	r.Expect(r.chores()).To(Equal("pass pass pass pass"))
	r.Expect(clustersIn(store)).To(BeEmpty())
	r.Expect(strings.Count(r.output.String(), "\n")).To(BeNumerically("<", 30))
	r.Expect(filepath.Glob(filepath.Join(r.Dir, "_artifacts/logs/kops/nodes/*"))).NotTo(BeEmpty())
	r.expectNoArtifactToHold()
}

func TestKopsThatCannotMakeTheClusterFailsThatCaseAlone(t *testing.T) {
	t.Parallel()
	r, store := onKops(t, "STANDIN_KOPS_FAIL=update")
	r.finish(4)
	r.Expect(r.chores()).To(MatchRegexp(`^error skip \w+ pass$`))
	r.Expect(r.outcomes()).To(HaveKeyWithValue("scope/created", "skip"))
	r.Expect(clustersIn(store)).To(BeEmpty())
}

func TestKopsStillDeletesWhenItsDumpFails(t *testing.T) {
	t.Parallel()
	r, store := onKops(t, "STANDIN_KOPS_FAIL=dump", "STANDIN_KOPS_RETRIES=0")
	r.finish(4)
	r.Expect(r.chores()).To(Equal("pass pass error pass"))
	r.Expect(clustersIn(store)).To(BeEmpty())
}

func TestKopsThatCannotDeleteFailsTheRunAndPrintsTheCommandThatDoes(t *testing.T) {
	t.Parallel()
	r, store := onKops(t, "STANDIN_KOPS_FAIL=delete:3", "STANDIN_KOPS_RETRIES=0")
	r.Expect(r.Run()).To(MatchError("exit status 4"))
	r.Expect(r.chores()).To(Equal("pass pass pass error"))
	r.Expect(r.outcomes()).To(HaveKeyWithValue("scope/created", "pass"))
	r.Expect(clustersIn(store)).To(HaveLen(1))

	_, command, _ := strings.Cut(r.output.String(), "finish with: ")
	command, _, _ = strings.Cut(command, "\n")
	finishing := exec.Command("sh", "-c", command)
	finishing.Env = r.Env
	r.Expect(finishing.Run()).To(Succeed())
	r.Expect(clustersIn(store)).To(BeEmpty())
	r.finish(4)
}

func TestKopsDeletesTheClusterOfARunThatIsKilledWhileItValidates(t *testing.T) {
	t.Parallel()
	r, store := onKops(t, "STANDIN_KOPS_HANG=validate")
	r.Expect(r.Start()).To(Succeed())
	r.Eventually(os.ReadFile, "3m", "20ms").WithArguments(filepath.Join(store, "calls.log")).Should(ContainSubstring("hanging"))
	r.Expect(r.Process.Signal(syscall.SIGKILL)).To(Succeed())
	r.finish(-1)
	r.Expect(r.chores()).To(MatchRegexp(`^error skip \w+ pass$`))
	r.Expect(clustersIn(store)).To(BeEmpty())
}
