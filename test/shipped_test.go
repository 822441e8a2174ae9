package test

import (
	"fmt"
	"io/fs"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	. "github.com/onsi/gomega"
)

// asShipped is a profile in which the faulty operator stands beside testdata/shipped, and takes its filter from the container's variables.
type asShipped struct {
	// with names its habits. values, operator and limits are YAML in flow style, and more is further top-level keys.
	with, values, operator, limits, more string
	// bare has the sample lack a required field, which only the mutating webhook fills in.
	bare bool
}

const (
	onAFreePort = "env: {WEBHOOK_PORT: $(WEBHOOK_PORT)}"
	accountDir  = "/var/run/secrets/kubernetes.io/serviceaccount"
)

func (s asShipped) prepare(t *testing.T, args ...string) *run {
	t.Helper()
	r := prepare(t, fmt.Sprintf(`name: faulty
operator: {command: [faulty, "--with=%s", --resource=widgets.v1.demo.example, --labels=$(SELECTOR)],
  namespace: ops, helm: {chart: shipped, set: {%s}}, %s}
watches: [{sample: widget.yaml, %s}]
limits: {window: 1s, %s}
%s`, s.with, s.values, s.operator, labelFilter, s.limits, s.more), args...)
	if s.bare {
		r.write("widget.yaml", "{apiVersion: demo.example/v1, kind: Widget, metadata: {name: sample}, spec: {size: 1}}")
	}
	return r
}

func listenOnLoopback(t *testing.T) (listener net.Listener, port int) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	NewWithT(t).Expect(err).To(Succeed())
	t.Cleanup(func() { _ = listener.Close() })
	return listener, listener.Addr().(*net.TCPAddr).Port
}

func skipWithoutMountNamespaces(t *testing.T) {
	if err := exec.Command("unshare", "--map-root-user", "--mount", "true").Run(); err != nil {
		t.Skip("this system allows no mount namespace: ", err)
	}
}

func (r *run) expectNoCredentialInTheArtifacts() {
	r.t.Helper()
	r.Expect(filepath.WalkDir(r.artifactPath(""), func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			content, _ := os.ReadFile(path)
			r.Expect(string(content)).NotTo(MatchRegexp(`PRIVATE KEY-----\s*\w|eyJhbGci`), path)
		}
		return err
	})).To(Succeed())
}

func TestACommandDefaultsAndConvertsFromTheFirstObjectOn(t *testing.T) {
	t.Parallel()
	listener, port := listenOnLoopback(t)
	r := asShipped{with: "defaulting-webhook", bare: true, values: fmt.Sprint("conversion: true, port: ", port), more: "setup: [fixed.yaml]"}.
		prepare(t, "--only", "scope/preexisting,restart,rbac/refused")
	r.write("fixed.yaml", "{apiVersion: demo.example/v1, kind: Widget, metadata: {name: fixed}, spec: {size: 1}}")
	r.Expect(listener.Close()).To(Succeed())
	r.finish(0)
	r.Expect(r.report.with("pass")).To(ContainElements("scope/preexisting", "restart/unchanged", "restart/catch-up", "rbac/refused"))
	r.Expect(r.report.Notes).To(ContainElements(HaveSuffix("would need a pod: Job check"), HaveSuffix("not installed: ServiceMonitor faulty")))
	r.Expect(r.artifact("least-rbac.yaml")).To(ContainSubstring("widgets"))
	r.expectNoCredentialInTheArtifacts()
}

func TestTheWebhookOfACommandIsBlamedForWhatItAddsToDecoys(t *testing.T) {
	t.Parallel()
	r := asShipped{with: "shipped-webhook", operator: onAFreePort}.prepare(t, "--only", "scope/created").finish(1)
	r.Expect(r.report.check("scope/created").messages()).To(ContainSubstring("faulty's mutating webhook changed it"))
}

func TestAShippedWebhookIsBlamedForWhatItDoesToBystanders(t *testing.T) {
	t.Parallel()
	// The dump has what changes the cluster's own defaults for a pod.
	const dump = `{apiVersion: v1, kind: ServiceAccount, metadata: {name: robot, namespace: finance}, automountServiceAccountToken: false}
---
{apiVersion: v1, kind: LimitRange, metadata: {name: limits, namespace: finance}, spec: {limits: [{type: Container, default: {cpu: 1}}]}}
---
{apiVersion: v1, kind: Pod, metadata: {name: billing, namespace: finance}, spec: {serviceAccountName: robot, containers: [{name: a, image: a}]}}`
	for with, code := range map[string]int{"shipped-webhook-sidecar": 1, "defaulting-webhook": 0} {
		t.Run(with, func(t *testing.T) {
			t.Parallel()
			r := asShipped{with: with, values: "admitsPods: true", operator: onAFreePort, more: "bystanders: [finance.yaml]"}.
				prepare(t, "--only", "scope/bystanders,scope/updated")
			r.write("finance.yaml", dump)
			r.finish(code)
			if code == 1 {
				r.Expect(r.report.check("scope/bystanders").messages()).To(ContainSubstring("Pod finance/billing belongs to someone else"))
				r.Expect(r.report.Causes).To(ContainElement(HaveField("Says", ContainSubstring("spec.containers"))))
			}
		})
	}
}

func TestAWebhookThatHangsMakesTheRunInconclusive(t *testing.T) {
	t.Parallel()
	r := asShipped{with: "shipped-webhook-hangs", operator: onAFreePort}.prepare(t, "--only", "scope/deleted").finish(3)
	r.Expect(r.report.Reason).To(ContainSubstring("a webhook does not answer"))
	r.Expect(r.report.with("pass", "fail", "error")).To(BeEmpty())
}

func TestANeighbourServesTheWebhooksOfAnotherWorkload(t *testing.T) {
	t.Parallel()
	const neighbour = `neighbours: [{name: admitter, workload: admitter, command: [faulty, --with=defaulting-webhook],
  env: {WEBHOOK_PORT: $(WEBHOOK_PORT), CERT_DIR: $(WEBHOOK_CERT_DIR), TMPDIR: /nowhere}}]`
	asShipped{bare: true, values: "split: true", operator: "workload: faulty", more: neighbour}.prepare(t, "--only", "scope/created").finish(0)
}

func TestTheWebhooksOfAWorkloadThatDoesNotRunBlockNothing(t *testing.T) {
	t.Parallel()
	r := asShipped{values: "split: true, conversion: true", operator: "workload: faulty"}.prepare(t, "--only", "scope/created").finish(0)
	r.Expect(r.report.Notes).To(ContainElements(
		HaveSuffix("would need a pod: Deployment admitter, Job check"),
		HaveSuffix("no command serves: default.demo.example, the conversion of widgets.demo.example"),
	))
}

func TestACommandMayManageItsOwnCertificate(t *testing.T) {
	t.Parallel()
	r := asShipped{with: "own-certificate,defaulting-webhook", operator: onAFreePort}.prepare(t, "--only", "scope/created").finish(0)
	r.Expect(r.report.Notes).To(ContainElement(ContainSubstring("does not serve its webhooks as a standby replica")))
	r.expectNoCredentialInTheArtifacts()
}

func TestACommandFindsThePodAndTheDeploymentWhoseNamesItIsTold(t *testing.T) {
	t.Parallel()
	asShipped{with: "reads-own-pod", values: "ownPod: true", operator: "webhooks: false"}.prepare(t, "--only", "scope/created").finish(0)
}

func TestWebhooksThatCannotAnswerEndTheRunWithTheCause(t *testing.T) {
	t.Parallel()
	_, taken := listenOnLoopback(t)
	for name, c := range map[string]struct {
		asShipped
		code int
		says string
	}{
		"it does not listen": {asShipped{operator: onAFreePort, limits: "timeout: 3s"}, 3, "the webhooks of faulty do not answer"},
		"it exits":           {asShipped{with: "nonsense", operator: onAFreePort, bare: true}, 3, `nothing is called "nonsense"`},
		"its port is taken":  {asShipped{values: fmt.Sprint("port: ", taken)}, 2, "free that, or have it listen on $(WEBHOOK_PORT)"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := c.prepare(t, "--only", "scope/created").finish(c.code)
			r.Expect(r.output.String()).To(ContainSubstring(c.says))
		})
	}
}

func TestACommandFindsItsAccountAndCertificateWhereAPodHasThem(t *testing.T) {
	t.Parallel()
	skipWithoutMountNamespaces(t)
	_, before := os.Stat(accountDir)
	const env = "env: {WEBHOOK_PORT: $(WEBHOOK_PORT), CERT_DIR: /var/faulty/certs, TMPDIR: /nowhere}"
	r := asShipped{with: "in-cluster-only,defaulting-webhook", operator: env, bare: true}.prepare(t, "--only", "scope/created").finish(0)
	_, after := os.Stat(accountDir)
	r.Expect(os.IsNotExist(after)).To(Equal(os.IsNotExist(before)))
	r.Expect("/var/faulty").NotTo(BeAnExistingFile())
}

func TestACommandThatLacksTheInClusterConfigIsToldHowToGetIt(t *testing.T) {
	t.Parallel()
	r := prepare(t, scenario{with: "in-cluster-only", operator: "inClusterConfig: false"}.profile(), "--only", "scope/created").finish(3)
	r.Expect(r.report.Reason).To(ContainSubstring("`inClusterConfig: true`"))
}
