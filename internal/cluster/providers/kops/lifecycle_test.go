package kops

import (
	"errors"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/handsoff-e2e/handsoff/internal/base/yamlfile"
	"github.com/handsoff-e2e/handsoff/internal/cluster/kube"
	"github.com/handsoff-e2e/handsoff/internal/cluster/providers/existing"
)

func TestASlowClusterComesUpInAFewLinesAndLeavesNothing(t *testing.T) {
	const usersKubeconfig = "# mine\napiVersion: v1\nkind: Config\n"
	b := newStandinBench(t, "STANDIN_KOPS_RETRIES=27", "AWS_SECRET_ACCESS_KEY=the-cloud-secret")
	b.Expect(os.WriteFile(os.Getenv("KUBECONFIG"), []byte(usersKubeconfig), 0o600)).To(Succeed())
	r := b.newRun(awsSpec)
	r.Registry = "registry.example.com/e2e"

	access, err := r.Up(t.Context(), r.lent)
	b.Expect(err).To(Succeed())
	b.Expect(r.Ready(t.Context())).To(Succeed())
	b.Expect(kube.ServerVersion(t.Context(), access.Admin)).To(HavePrefix("v1.34."))
	b.Expect(access.Description).To(HavePrefix("kops cluster on AWS, Kubernetes v1.34."))
	b.Expect(access.Images).To(Equal(r.Registry))
	b.Expect(access.Shared).To(BeFalse())
	b.Expect(r.Dump(t.Context())).To(Succeed())
	b.Expect(r.Down()).To(Succeed())
	b.Expect(r.Down()).To(Succeed())

	b.Expect(slices.Compact(b.steps())).To(Equal([]string{"get", "create", "update", "export", "validate", "dump", "delete"}))
	b.Expect(r.progress).To(HaveExactElements(
		MatchRegexp(`^creating handsoff-\w{6}-\w{8}\.k8s\.local with Kubernetes 1\.34\.3; .*kops delete cluster`),
		HavePrefix("launching"), HavePrefix("waiting"),
		ContainSubstring("DNS entry"), ContainSubstring("TLS handshake"), ContainSubstring("refuses connections"),
		ContainSubstring("has not yet joined"), ContainSubstring("is pending"),
		HaveSuffix("and 29 tries"), HavePrefix("copying"), HavePrefix("deleting")))
	b.Expect(r.notes).To(BeEmpty())

	b.Expect(b.clusters()).To(BeEmpty())
	b.Expect(kube.ServerVersion(t.Context(), access.Admin)).Error().To(BeAssignableToTypeOf(&url.Error{}))
	b.Expect(filepath.Glob(os.Getenv("XDG_STATE_HOME") + "/*/*/*")).To(BeEmpty())
	b.Expect(os.ReadFile(os.Getenv("KUBECONFIG"))).To(BeEquivalentTo(usersKubeconfig))

	logs := r.published()
	b.Expect(logs["kops/nodes/i-0/journal.log"]).To(MatchRegexp(`(?s)client-key-data: \*+=*\nAWS_SECRET_ACCESS_KEY=\*+\n.*token: \*+`))
	b.Expect(strings.Count(logs["kops/cloud-resources.log"], "\n")).To(Equal(20_000))
	for name, text := range logs {
		for _, secret := range []string{access.Admin.BearerToken, "the-cloud-secret", "PRIVATE KEY", "standin-registry-password"} {
			b.Expect(strings.Contains(text, secret)).To(BeFalse(), "%s holds %s", name, secret)
		}
	}
}

func TestAFailedStepIsNamedWithItsCauseAndTheClusterIsDeleted(t *testing.T) {
	for step, want := range map[string]struct{ message, steps string }{
		"get":      {"^kops get failed: error reading state store: AccessDenied", "get"},
		"create":   {"^kops create failed: error querying for valid availability zones", "get create delete"},
		"update":   {"^kops update failed: error running tasks: .*VpcLimitExceeded", "get create update dump delete"},
		"export":   {"^kops export failed: error getting ingress status", "get create update export dump delete"},
		"validate": {`^the cluster was not healthy within 5s: machine "i-\w+" has not yet joined`, "get create update export validate dump delete"},
	} {
		t.Run(step, func(t *testing.T) {
			b := newStandinBench(t, "STANDIN_KOPS_FAIL="+step)
			r := b.newRun(strings.Replace(awsSpec, "10ms", "500ms", 1) + "timeouts: {validate: 5s}")
			err := r.up()
			b.Expect(err).To(MatchError(MatchRegexp(want.message + `.*see logs/kops/` + step + `\.log\)$`)))
			b.Expect(yamlfile.IsError(err)).To(BeFalse())
			b.Expect(r.published()["kops/"+step+".log"]).To(ContainSubstring("Error: "))
			b.Expect([]error{r.Dump(t.Context()), r.Down()}).To(HaveEach(Succeed()))
			b.Expect(slices.Compact(b.steps())).To(Equal(strings.Fields(want.steps)))
			b.Expect(b.clusters()).To(BeEmpty())
		})
	}
}

func TestAnInterruptEndsEachStepAndTheClusterIsDeleted(t *testing.T) {
	for _, step := range []string{"get", "create", "update", "export", "validate"} {
		t.Run(step, func(t *testing.T) {
			b, interrupted := newStandinBench(t, "STANDIN_KOPS_HANG="+step), errors.New("interrupted")
			r := b.newRun(awsSpec)
			b.Expect(r.upUntilHanging(interrupted)).To(MatchError(interrupted))
			b.Expect(r.Down()).To(Succeed())
			b.Expect(b.clusters()).To(BeEmpty())
		})
	}
}

func TestAStepThatHangsTimesOut(t *testing.T) {
	b := newStandinBench(t, "STANDIN_KOPS_HANG=create")
	r := b.newRun(awsSpec + "timeouts: {create: 1s}")
	b.Expect(r.up()).To(MatchError(HavePrefix("kops create did not end within 1s")))
	b.Expect(r.Down()).To(Succeed())
	b.Expect(b.clusters()).To(BeEmpty())
}

func TestAFailedDumpKeepsWhatItGot(t *testing.T) {
	b := newStandinBench(t, "STANDIN_KOPS_FAIL=update,dump")
	r := b.newRun(awsSpec)
	b.Expect(r.up()).NotTo(Succeed())
	b.Expect(r.Dump(t.Context())).To(MatchError(HavePrefix("kops dump failed: error listing instances")))
	b.Expect(r.published()).To(HaveKeyWithValue("kops/nodes/i-0/kubelet.log", "kubelet started\n"))
	b.Expect(r.Down()).To(Succeed())
}

func TestDeletionIsTriedAgain(t *testing.T) {
	b := newStandinBench(t, "STANDIN_KOPS_FAIL=update,delete:2")
	r := b.newRun(awsSpec)
	b.Expect(r.up()).NotTo(Succeed())
	b.Expect(r.Down()).To(Succeed())
	b.Expect(b.steps()).To(Equal(strings.Fields("get create update delete delete delete")))
	b.Expect(b.clusters()).To(BeEmpty())
}

func TestAFailedDeletionGivesTheCommandThatFinishesIt(t *testing.T) {
	for cause, test := range map[string]struct{ variable, spec string }{
		"not making progress":   {"STANDIN_KOPS_FAIL=update,delete", awsSpec},
		"did not end within 1s": {"STANDIN_KOPS_HANG=delete", awsSpec + "timeouts: {delete: 1s}"},
	} {
		t.Run(cause, func(t *testing.T) {
			b := newStandinBench(t, "STANDIN_KOPS_FAIL=update", test.variable)
			r := b.newRun(test.spec)
			b.Expect(r.up()).NotTo(Succeed())
			err := r.Down()
			b.Expect(err).To(MatchError(MatchRegexp("^cluster " + b.clusters()[0] + " was not deleted.*" + cause)))
			b.paste(err.Error(), "finish with: ", t.TempDir())
			b.Expect(b.clusters()).To(BeEmpty())
			r.spec.Timeouts = defaultSpec().Timeouts
			b.Expect(r.Down()).To(Succeed(), "a cluster that is gone is no failure")
		})
	}
}

func TestAClusterThatNeverHadMachinesIsNotKept(t *testing.T) {
	b := newStandinBench(t, "STANDIN_KOPS_FAIL=create")
	r := b.newRun(awsSpec)
	r.Keep = true
	b.Expect(r.up()).NotTo(Succeed())
	b.Expect(r.Down()).To(Succeed())
	b.Expect(b.clusters()).To(BeEmpty())
	b.Expect(r.notes).To(BeEmpty())
}

func TestAKeptClusterCanBeReachedAndDeletedAsPrinted(t *testing.T) {
	b := newStandinBench(t)
	r := b.newRun(awsSpec)
	r.Keep = true
	b.Expect(r.up()).To(Succeed())
	b.Expect([]error{r.Down(), os.RemoveAll(r.lent.Dir)}).To(HaveEach(Succeed()))
	message, dir := r.progress[len(r.progress)-1], t.TempDir()
	b.Expect(r.notes).To(ConsistOf(message))

	b.paste(message, "reach it:", dir)
	admin, _, err := existing.Load(filepath.Join(dir, b.clusters()[0]+".kubeconfig"), "")
	b.Expect(err).To(Succeed())
	b.Expect(kube.ServerVersion(t.Context(), admin)).To(HavePrefix("v1."))
	b.paste(message, "delete it:", dir)
	b.Expect(b.clusters()).To(BeEmpty())
}
