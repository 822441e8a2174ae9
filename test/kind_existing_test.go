//go:build kind

package test

import (
	"encoding/json"
	"path/filepath"
	"strconv"
	"syscall"
	"testing"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
)

// withExecPlugin writes a kubeconfig whose credentials come from a program beside it.
func (r *run) withExecPlugin(c *standing) {
	config, err := clientcmd.LoadFromFile(c.kubeconfig)
	r.Expect(err).To(Succeed())
	const version = "client.authentication.k8s.io/v1"
	for _, user := range config.AuthInfos {
		status, _ := json.Marshal(map[string]string{"clientCertificateData": string(user.ClientCertificateData), "clientKeyData": string(user.ClientKeyData)})
		r.write("login", "#!/bin/sh\ncat <<'END'\n"+`{"apiVersion": "`+version+`", "kind": "ExecCredential", "status": `+string(status)+"}\nEND\n")
		*user = clientcmdapi.AuthInfo{Exec: &clientcmdapi.ExecConfig{APIVersion: version, Command: "./login", InteractiveMode: clientcmdapi.NeverExecInteractiveMode}}
	}
	r.Expect(clientcmd.WriteToFile(*config, filepath.Join(r.Dir, "kubeconfig"))).To(Succeed())
}

func TestKindCoreAsExistingPassesAnOperatorInAPodAndIsLeftAsItWas(t *testing.T) {
	c := sharedCluster(t)
	unchanged := c.expectToBeLeftAsItIs(t)
	r := onKind(t, scenario{
		with: "careful-webhook,child,remote-child", release: "pushed", values: "webhook: Fail",
		more: "setup: [crds.yaml]\ncluster: {provider: existing, kubeconfig: kubeconfig, registry: '" + c.registry + "/team'}",
	}.profile())
	r.withExecPlugin(c)
	r.startUntil(`"phase":{"name":"act"`)

	// The webhook would deny this.
	theirs := &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Name: "theirs", Labels: map[string]string{"demo/managed": "perhaps"}}}
	another := *c.config
	another.Impersonate = rest.ImpersonationConfig{UserName: "colleague", Groups: []string{"system:masters"}}
	r.Expect(kubernetes.NewForConfigOrDie(&another).CoreV1().ConfigMaps("default").Create(t.Context(), theirs, metav1.CreateOptions{DryRun: []string{"All"}})).Error().To(Succeed())

	r.finish(0)
	r.Expect(r.report.with("pass")).To(ContainElements("scope/created", "scope/bystanders", "size/growth", "restart/unchanged", "collision/name"))
	r.Expect(r.report.with("warn")).To(ConsistOf("residue/deleted", "residue/unmatched", "residue/marks", "rbac/unused"))
	r.expectNoArtifactToHold()
	r.Expect(r.command("clean", "-f", filepath.Join(r.Dir, "profile.yaml"))).To(Equal("no run has left anything\n"))
	unchanged()
}

func TestKindCoreAsExistingIsGuardedFromAFaultyCommand(t *testing.T) {
	c := sharedCluster(t)
	unchanged := c.expectToBeLeftAsItIs(t)
	r := onKind(t, scenario{with: "finalizer-everywhere,ownerless-child,labels-namespace", watches: "{sample: configmap.yaml, filter: {labels: demo/managed=true, namespaces: [default]}}", flags: labelFlag + " --namespace=default"}.profile(),
		"--kubeconfig", c.kubeconfig).finish(1)

	r.Expect(r.report.check("scope/bystanders").messages()).To(And(
		ContainSubstring("ConfigMap kube-system/kubeadm-config is outside the filter, and faulty tried to write to it"),
		ContainSubstring("Namespace default belongs to someone else, and faulty tried to write to it"),
	))
	r.Expect(r.artifact("report.json")).To(ContainSubstring("refused: handsoff keeps this write from an object that the run did not make"))
	r.Expect(r.report.check("scope/created").messages()).To(ContainSubstring("faulty wrote to it"))
	// This is in kube-system/kubeadm-config.
	r.expectNoArtifactToHold("certificatesDir")
	unchanged()
}

func TestKindAsExistingSeesAWayAroundTheRecorderWithNoAuditLog(t *testing.T) {
	c := sharedCluster(t)
	r := onKind(t, scenario{with: "goes-around", release: "unaudited"}.profile(), "--kubeconfig", c.kubeconfig, "--registry", c.registry+"/team", "--only", "scope/created").finish(3)
	r.Expect(r.report.Reason).To(MatchRegexp(`the metadata of the decoy ConfigMap \S+ changed, and no known writer changed it`))
}

func TestKindAsExistingIsCleanedAfterAKilledRun(t *testing.T) {
	c := sharedCluster(t)
	unchanged := c.expectToBeLeftAsItIs(t)
	profile, args := scenario{with: "finalizer-everywhere", release: "killed", limits: "window: 10m"}.profile(), []string{"--kubeconfig", c.kubeconfig, "--registry", c.registry + "/team"}
	r := onKind(t, profile, args...)
	r.startUntil(whenIdle)
	r.Expect(r.command("clean", "--kubeconfig", c.kubeconfig)).To(HaveSuffix("still running, so left alone\n"))

	second := onKind(t, profile, args...).finish(2)
	second.Expect(second.output.String()).To(ContainSubstring("ClusterRoleBinding killed: the cluster has it already"))

	for pid := range r.processes() {
		if number, _ := strconv.Atoi(pid); number != r.Process.Pid {
			_ = syscall.Kill(number, syscall.SIGKILL) // One may have ended by itself.
		}
	}
	r.finish(4)
	r.Expect(c.RbacV1().ClusterRoleBindings().Get(t.Context(), "killed", metav1.GetOptions{})).Error().To(Succeed())
	r.Expect(r.command("clean", "--kubeconfig", c.kubeconfig)).To(ContainSubstring("removed"))
	unchanged()
}
