package test

import (
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"

	. "github.com/onsi/gomega"
)

// withGinkgo makes the run `ginkgo -p ./e2e`.
func (r *run) withGinkgo(flags ...string) *run {
	r.Path = filepath.Join(bin, "ginkgo")
	r.Args = append(append([]string{"ginkgo", "--procs=2", "--no-color"}, flags...), filepath.Join(bin, "e2e.test"))
	r.Env = append(r.Env, "HANDSOFF_PROFILE="+filepath.Join(r.Dir, "profile.yaml"), "ARTIFACTS="+filepath.Join(r.Dir, "_artifacts"))
	return r
}

func TestTheGinkgoSuite(t *testing.T) {
	t.Parallel()
	output, err := exec.Command("go", "test", "-c", "-o", bin+"/", "../e2e").CombinedOutput()
	NewWithT(t).Expect(err).To(Succeed(), string(output))

	t.Run("passes the correct example, with its RBAC and leader election", func(t *testing.T) {
		t.Parallel()
		rbac, _ := filepath.Abs("../examples/stamper/config/base/rbac.yaml")
		r := prepare(t, "operator: {command: [stamper, --leader-namespace=stamper-system], rbac: ['"+rbac+"']}\n"+
			"watches: [{sample: configmap.yaml, "+labelFilter+"}]\nlimits: {window: 1s}").withGinkgo().finish(0)
		r.Expect(r.report.with("pass")).To(HaveLen(12))
		r.Expect(r.output.String()).To(ContainSubstring("PASS scope/created: 6 decoys delivered, none written"))
		r.Expect(r.failures()).To(BeEmpty())
	})
	t.Run("fails on a write that comes after its spec has passed", func(t *testing.T) {
		t.Parallel()
		r := prepare(t, scenario{with: "after-restart"}.profile()).withGinkgo("--focus=scope/created").finish(1)
		r.Expect(r.output.String()).To(ContainSubstring("1 Passed"))
		r.Expect(r.report.with("fail")).To(ConsistOf("scope/created", "scope/bystanders"))
		r.Expect(r.report.check("size/growth").Summary).To(Equal("not selected"))
	})
	t.Run("ends at once on Ctrl-C, and is not green", func(t *testing.T) {
		t.Parallel()
		r := prepare(t, scenario{limits: "window: 1h"}.profile()).withGinkgo("--focus=scope/created")
		r.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
		r.startUntil(`"phase":{"name":"idle"`)
		r.Expect(syscall.Kill(-r.Process.Pid, syscall.SIGINT)).To(Succeed())
		r.finish(1)
		r.Expect(r.report.Reason).To(Equal("the run was interrupted"))
	})
	t.Run("fails on a wrong profile", func(t *testing.T) {
		t.Parallel()
		r := prepare(t, "operater: {}").withGinkgo().finish(1)
		r.Expect(r.output.String()).To(ContainSubstring(`profile.yaml:1: unknown key "operater"`))
		r.Expect(r.failures()).To(HaveKey("handsoff/run"))
	})
	t.Run("fails on a focus that matches nothing", func(t *testing.T) {
		t.Parallel()
		r := prepare(t, scenario{}.profile()).withGinkgo("--focus=nothing").finish(1)
		r.Expect(r.output.String()).To(ContainSubstring("no specs ran"))
		r.Expect(r.failures()).To(HaveKeyWithValue("handsoff/run", ContainSubstring("match no check")))
	})
}
