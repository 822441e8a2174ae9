//go:build realkops

package kops

import (
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
)

// onMetal turns the provider's calls towards the one platform that needs no cloud. It only adds arguments.
const onMetal = `#!/bin/sh
case "$1" in
  create) set -- "$@" --cloud=metal ;;
  toolbox) set -- "$@" --cloud-resources=false ;;
  delete) set -- "$@" --unregister ;;
esac
exec "$HANDSOFF_REAL_KOPS" "$@"
`

const metalSpec = awsSpec + "flags: [--networking=cni, --channel=none, --api-public-name=127.0.0.1]\n"

// releaseFiles are those whose checksums kops wants before it does anything.
var releaseFiles = []string{
	"linux/ARCH/nodeup.xz", "images/kops-channels-ARCH.tar.gz", "images/kops-controller-ARCH.tar.gz",
	"images/dns-controller-ARCH.tar.gz", "images/kube-apiserver-healthcheck-ARCH.tar.gz",
}

// newRealBench refuses to go on where kops could reach anything but loopback. `make test-kops` makes such a place.
func newRealBench(t *testing.T) *bench {
	g := NewWithT(t)
	g.Expect(os.Getenv("HANDSOFF_REAL_KOPS")).To(BeARegularFile(), "run this by `make test-kops`")
	interfaces, err := net.Interfaces()
	g.Expect(err).To(Succeed())
	for _, each := range interfaces {
		g.Expect(each.Flags&net.FlagLoopback != 0 || each.Flags&net.FlagUp == 0).To(BeTrue(), "%s is up; run this by `make test-kops`", each.Name)
	}

	bin, assets := t.TempDir(), t.TempDir()
	g.Expect(os.WriteFile(filepath.Join(bin, "kops"), []byte(onMetal), 0o700)).To(Succeed())
	for _, file := range releaseFiles {
		for _, arch := range []string{"amd64", "arm64"} {
			path := filepath.Join(assets, strings.Replace(file, "ARCH", arch, 1)+".sha256")
			g.Expect(os.MkdirAll(filepath.Dir(path), 0o700)).To(Succeed())
			g.Expect(os.WriteFile(path, []byte(strings.Repeat("0", 64)), 0o600)).To(Succeed())
		}
	}
	b := newBench(t, bin)
	b.setenv("HOME="+t.TempDir(), "AWS_EC2_METADATA_DISABLED=true", "KOPS_FEATURE_FLAGS=Metal", "KOPS_BASE_URL=file://"+assets)
	return b
}

func TestRealKopsTakesTheFlagsOfTheShippedSpecs(t *testing.T) {
	b := newRealBench(t)
	b.setenv("HANDSOFF_KOPS_ADMIN_ACCESS=192.0.2.0/24,2001:db8::/32", "HANDSOFF_KOPS_PROJECT=leased-1", "KOPS_FEATURE_FLAGS=")
	for _, file := range []string{"aws.yaml", "gce.yaml"} {
		r := b.newRun("")
		r.host, r.Config = r.lent, shippedSpecs+file
		b.Expect(r.prepare(t.Context())).To(Succeed())
		r.claim = newClaim(r.spec, true)

		help := func(more ...string) (string, error) {
			args := append(append([]string{"create", "cluster", "--help"}, r.createArgs()[2:]...), more...)
			output, err := exec.Command(os.Getenv("HANDSOFF_REAL_KOPS"), args...).CombinedOutput()
			return string(output), err
		}
		b.Expect(help()).NotTo(ContainSubstring("has been deprecated"))
		for _, wrong := range []string{"--node-cuont=2", "--node-count=two"} {
			_, err := help(wrong)
			b.Expect(err).To(HaveOccurred(), "--help must notice %s, or it proves nothing", wrong)
		}
	}
}

func TestRealKopsGoesThroughTheWholeOrder(t *testing.T) {
	const usersKubeconfig = "# mine\napiVersion: v1\nkind: Config\n"
	b := newRealBench(t)
	b.Expect(os.WriteFile(os.Getenv("KUBECONFIG"), []byte(usersKubeconfig), 0o600)).To(Succeed())
	r := b.newRun(metalSpec)
	b.serveAPI(r)

	access, err := r.Up(t.Context(), r.lent)
	b.Expect(err).To(Succeed())
	b.Expect(access.Description).To(HaveSuffix("Kubernetes v1.34.3"))
	b.Expect(r.progress).To(ContainElements(HaveSuffix("the API server refuses connections"), HaveSuffix(`pod "coredns" is pending`)))
	entry, err := os.ReadFile(filepath.Join(b.store, r.claim.name, "config"))
	b.Expect(string(entry), err).To(And(ContainSubstring("sshAccess:\n  - 127.0.0.1/32\n"), ContainSubstring("kubernetesApiAccess:\n  - 127.0.0.1/32\n")))

	b.Expect([]error{r.Dump(t.Context()), r.Down()}).To(HaveEach(Succeed()))
	b.Expect(b.clusters()).To(BeEmpty())
	b.Expect(os.ReadFile(os.Getenv("KUBECONFIG"))).To(BeEquivalentTo(usersKubeconfig))
	b.Expect(filepath.Join(os.Getenv("HOME"), ".kube")).NotTo(BeAnExistingFile())
	b.Expect(r.lent.Secrets.MaskText(string(access.Admin.KeyData))).To(MatchRegexp(`^\*+$`))
	for name, text := range r.published() {
		b.Expect(text).NotTo(ContainSubstring("PRIVATE KEY"), name)
	}
}

func TestRealKopsKeepsTheMarksByWhichALeakIsCleared(t *testing.T) {
	b := newRealBench(t)
	leak := func() *run {
		r := b.newRun(metalSpec + "timeouts: {validate: 1s}")
		b.Expect(r.up()).To(MatchError(HavePrefix("the cluster was not healthy")))
		kill(r)
		return r
	}
	leak()
	b.setenv("JOB_NAME=periodic-b")
	others := leak()
	b.setenv("JOB_NAME=periodic-a")
	later := leak()
	b.Expect(b.clusters()).To(ConsistOf(others.claim.name, later.claim.name))

	b.paste(others.progress[0], "outlive the run: ", t.TempDir())
	b.Expect(b.clusters()).To(ConsistOf(later.claim.name))
	b.Expect(others.Down()).To(Succeed(), "a cluster that is gone is no failure")
}

func TestRealKopsRefusesABadFlagInOneLine(t *testing.T) {
	b := newRealBench(t)
	r := b.newRun(awsSpec + "flags: [--node-cuont=2]")
	b.Expect(r.up()).To(MatchError("kops create failed: unknown flag: --node-cuont (see logs/kops/create.log)"))
	b.Expect([]error{r.Dump(t.Context()), r.Down()}).To(HaveEach(Succeed()))
}
