package test

import (
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	. "github.com/onsi/gomega"
)

// onlyAnAPIServer returns a KUBEBUILDER_ASSETS setting. A run that gets as far as its API server shows where the real one is.
func onlyAnAPIServer(t *testing.T) string {
	r, assets := prepare(t, scenario{}.profile()), t.TempDir()
	r.startUntil(`"name":"seed"`)
	for _, commandLine := range r.processes() {
		if program, _, _ := strings.Cut(commandLine, " --"); filepath.Base(program) == "kube-apiserver" {
			r.Expect(os.Symlink(program, filepath.Join(assets, "kube-apiserver"))).To(Succeed())
		}
	}
	r.Expect(r.Process.Signal(syscall.SIGINT)).To(Succeed())
	r.finish(4)
	return "KUBEBUILDER_ASSETS=" + assets
}

func TestWhatNeedsAControllerManagerIsSkipped(t *testing.T) {
	t.Parallel()
	assets := onlyAnAPIServer(t)

	t.Run("an aggregated role", func(t *testing.T) {
		r := prepare(t, scenario{operator: "rbac: [edit.yaml]"}.profile(), "--only", "rbac,scope/created")
		r.write("edit.yaml", `{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRoleBinding, metadata: {name: faulty},
  roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: edit},
  subjects: [{kind: ServiceAccount, name: faulty, namespace: default}]}`)
		r.Env = append(r.Env, assets)
		r.finish(0)
		r.Expect(r.report.with("pass")).To(ConsistOf("scope/created"))
		r.Expect(r.report.check("rbac/refused").Summary).To(ContainSubstring("the ClusterRole edit is aggregated"))
	})
	t.Run("a Namespace with a fixed name", func(t *testing.T) {
		r := prepare(t, scenario{flags: "--name=team --resource=namespaces.v1.", watches: "{sample: namespace.yaml, filter: {names: [team]}}"}.profile())
		r.Env = append(r.Env, assets)
		r.finish(3)
		r.Expect(r.report.Reason).To(ContainSubstring("a Namespace with a fixed name"))
		r.Expect(r.report.with("skip")).To(HaveLen(len(r.report.Checks)))
	})
}
