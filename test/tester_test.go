package test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"syscall"
	"testing"

	. "github.com/onsi/gomega"
)

const testerName = "kubetest2-tester-handsoff"

// asTester makes the run the call that kubetest2 makes once its cluster is up.
func (r *run) asTester(kubeconfig string, args ...string) *run {
	r.Path = filepath.Join(bin, testerName)
	r.Args = append([]string{r.Path}, args...)
	r.Env = append(r.Env, "HANDSOFF_PROFILE=profile.yaml", "ARTIFACTS="+filepath.Join(r.Dir, "_artifacts"), "KUBETEST2_RUN_ID=1", "KUBECONFIG="+kubeconfig)
	return r.killLeftoversAtTheEnd()
}

// silentCluster writes the kubeconfig of a server that answers nothing, and signals each request.
func silentCluster(t *testing.T, path string) <-chan struct{} {
	asked := make(chan struct{}, 100)
	server := httptest.NewTLSServer(http.HandlerFunc(func(_ http.ResponseWriter, request *http.Request) {
		asked <- struct{}{}
		<-request.Context().Done()
	}))
	t.Cleanup(server.Close)
	g := NewWithT(t)
	g.Expect(os.MkdirAll(filepath.Dir(path), 0o755)).To(Succeed())
	g.Expect(os.WriteFile(path, fmt.Appendf(nil, `
current-context: kind-silent
contexts: [{name: kind-silent, context: {cluster: silent}}]
clusters: [{name: silent, cluster: {server: %q, insecure-skip-tls-verify: true}}]
`, server.URL), 0o600)).To(Succeed())
	return asked
}

func TestTheTesterAnswersHelpWithItsArguments(t *testing.T) {
	t.Parallel()
	r := prepare(t, "").asTester("", "--help", "-f", "profile.yaml", "--only", "scope").finish(0)
	r.Expect(r.output.String()).To(And(ContainSubstring("--only string"), Not(ContainSubstring("--provider"))))
	r.Expect(filepath.Join(r.Dir, "_artifacts")).NotTo(BeAnExistingFile())

	r = prepare(t, "").asTester("", "--help", "--provider=local").finish(2)
	r.Expect(r.output.String()).To(ContainSubstring("unknown flag: --provider"))
}

func TestTheTesterTakesNoClusterButTheDeployers(t *testing.T) {
	t.Parallel()
	home := t.TempDir()
	own := filepath.Join(home, ".kube", "config")
	asked := silentCluster(t, own)
	for message, c := range map[string]struct{ kubeconfig, flag, variable string }{
		"handed over no $KUBECONFIG":          {},
		"only kubetest2 may start this":       {kubeconfig: own, variable: "KUBETEST2_RUN_ID="},
		"$KUBECONFIG lists 2 files":           {kubeconfig: own + ":" + own},
		"absent: not a usable kubeconfig":     {kubeconfig: filepath.Join(home, "absent")},
		"unknown flag: --kubeconfig":          {flag: "--kubeconfig=" + own},
		"other is not the deployer's cluster": {kubeconfig: own, flag: "--reuse=other"},
	} {
		r := prepare(t, scenario{}.profile()).asTester(c.kubeconfig)
		if r.Env = append(r.Env, "HOME="+home); c.variable != "" {
			r.Env = append(r.Env, c.variable)
		}
		if c.flag != "" {
			r.Args = append(r.Args, c.flag)
		}
		r.Expect(r.finish(2).output.String()).To(ContainSubstring(message))
	}
	NewWithT(t).Expect(asked).NotTo(Receive())
}

func TestTheTesterStopsWithItsDeployer(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		deployer string
		code     int
	}{
		"at a signal that is passed on":    {`exec "$0"`, 4},
		"when the deployer exits silently": {`trap 'exit 0' TERM; "$0" >/dev/null 2>&1 & wait`, 0},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			kubeconfig := filepath.Join(t.TempDir(), "kubeconfig")
			asked := silentCluster(t, kubeconfig)
			r := prepare(t, scenario{}.profile()).asTester(kubeconfig)
			r.Path, r.Args = "/bin/sh", []string{"sh", "-c", c.deployer, r.Path}
			r.Expect(r.Start()).To(Succeed())
			r.Eventually(asked, "3m").Should(Receive())

			r.Expect(r.Process.Signal(syscall.SIGTERM)).To(Succeed())
			r.Expect(r.finish(c.code).failures()).To(HaveKeyWithValue("handsoff/run", ContainSubstring("the run was interrupted")))
		})
	}
}

func TestTheTesterGivesItsVerdictOnTheDeployersCluster(t *testing.T) {
	t.Parallel()
	// This run stands in for a deployer: its operator passes on the kubeconfig that it gets.
	deployer := prepare(t, "operator: {command: [./hand-over.sh]}\nsetup: [crds.yaml]\nwatches: [{sample: widget.yaml}]\nlimits: {timeout: 1h}", "--only=size/request")
	deployer.write("hand-over.sh", "#!/bin/sh\ncp \"$KUBECONFIG\" draft && mv draft kubeconfig && exec sleep 3600\n")
	deployer.Expect(deployer.killLeftoversAtTheEnd().Start()).To(Succeed())
	kubeconfig := filepath.Join(deployer.Dir, "kubeconfig")
	deployer.Eventually(kubeconfig, "3m", "50ms").Should(BeARegularFile())

	passing := prepare(t, scenario{}.profile()).asTester(kubeconfig, "--only=scope/created").finish(0)
	passing.Expect(passing.artifact("report.json")).To(ContainSubstring("existing cluster"))
	passing.Expect(passing.failures()).To(BeEmpty())

	failing := prepare(t, scenario{with: "flickers"}.profile()).asTester(kubeconfig, "--only=scope/created").finish(1)
	failing.Expect(failing.failures()).To(HaveKey("scope/created"))

	deployer.Expect(deployer.Process.Signal(syscall.SIGINT)).To(Succeed())
	_ = deployer.Wait() // Its own verdict means nothing.
}
