package test

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	. "github.com/onsi/gomega"
)

// withScript makes the run a script of kubetest-config, with shell stand-ins for the programs that it calls.
func (r *run) withScript(standIns map[string]string, script string, args ...string) *run {
	for name, body := range standIns {
		r.write(name, "#!/bin/bash\n"+body+"\n")
	}
	path, err := filepath.Abs("../kubetest-config/" + script)
	r.Expect(err).To(Succeed())
	r.Path, r.Args, r.Env = path, append([]string{path}, args...), append(r.Env, "PATH="+r.Dir+":"+os.Getenv("PATH"))
	return r.killLeftoversAtTheEnd()
}

func TestTheKopsJobsMakeAStateStoreInWhatTheyLeased(t *testing.T) {
	t.Parallel()
	standIns := map[string]string{
		"curl":   `mkdir -p "$(dirname "${@: -2:1}")" && echo 'echo "kops uses $KOPS_STATE_STORE"' >"${@: -2:1}"`,
		"gcloud": `[ "$2" != ls ] && echo "gcloud $*"`,
		"aws":    `case $2 in get-caller-identity) echo 123 ;; ls) exit 1 ;; *) echo "aws $*" ;; esac`,
	}
	for project, want := range map[string]string{
		"p-7": "gcloud storage buckets create gs://p-7-handsoff-kops\nkops uses gs://p-7-handsoff-kops\n",
		"":    "aws s3 mb s3://123-handsoff-kops\nkops uses s3://123-handsoff-kops\n",
	} {
		r := prepare(t, "").withScript(standIns, "prow/prepare-kops.sh", "kops")
		r.Env = append(r.Env, "KOPS_VERSION=1.37.0", "HANDSOFF_KOPS_PROJECT="+project)
		r.Expect(r.finish(0).output.String()).To(Equal(want))
	}
}

func TestTheKubetest2ScriptForKopsNeedsAnAddressAndKeepsItsKubeconfigPrivate(t *testing.T) {
	t.Parallel()
	standIns := map[string]string{"go": "", "kubetest2": `echo "$*"`}
	r := prepare(t, "").withScript(standIns, "kubetest2/kops.sh", "aws")
	r.Env = append(r.Env, "HANDSOFF_KOPS_ADMIN_ACCESS=")
	r.Expect(r.finish(1).output.String()).To(ContainSubstring("HANDSOFF_KOPS_ADMIN_ACCESS: set it"))

	r = prepare(t, "").withScript(standIns, "kubetest2/kops.sh", "gce", "--only=scope")
	r.Env = append(r.Env, "HANDSOFF_KOPS_ADMIN_ACCESS=203.0.113.7/32")
	r.Expect(r.finish(0).output.String()).To(And(
		ContainSubstring("--admin-access=203.0.113.7/32"), ContainSubstring("--env=KUBECONFIG="+r.tmp), HaveSuffix(" -- --only=scope\n"),
	))
}

// Each deployer deletes the cluster of the name that it is given, and the one for kops also a bucket that it names after the job.
func TestEachRunOfAKubetest2ScriptHasNamesOfItsOwn(t *testing.T) {
	t.Parallel()
	const deployer = `for argument; do
  case $argument in --) break ;; --cluster-name=*) echo "${argument#*=}" ;; esac
done
[ "$1" = kind ] || echo "bucket-${BUILD_ID:0:14}${PROW_JOB_ID:0:4}"`
	for _, call := range [][]string{{"kops.sh", "aws"}, {"kops.sh", "gce"}, {"kind.sh"}} {
		t.Run(strings.Join(call, " "), func(t *testing.T) {
			t.Parallel()
			skipWithoutMountNamespaces(t)
			names := func() []string {
				r := prepare(t, "").withScript(map[string]string{"go": "", "kubetest2": deployer}, "kubetest2/"+call[0], call[1:]...)
				// Jobs in two containers have the same user and the same pid.
				r.Args = slices.Concat([]string{"unshare", "--map-root-user", "--pid", "--fork"}, r.Args, []string{"--cluster-name=staging"})
				r.Path, r.Err = exec.LookPath("unshare")
				r.Env = append(r.Env, "HANDSOFF_KOPS_ADMIN_ACCESS=203.0.113.7/32",
					"JOB_NAME=staging", "BUILD_ID=staging", "PROW_JOB_ID=staging", "KOPS_CLUSTER_NAME=staging", "name=staging", "id=staging")
				r.Stderr = nil
				return strings.Fields(r.finish(0).output.String())
			}
			first, second := names(), names()
			g := NewWithT(t)
			g.Expect(first).To(ContainElement(HavePrefix("handsoff-")))
			g.Expect(first).NotTo(ContainElement(Or(ContainSubstring("stag"), BeElementOf(second))))
		})
	}
}

func TestAnAbortedKubetest2ScriptFailsOnceTheTesterIsDone(t *testing.T) {
	t.Parallel()
	// Like the real one, this kubetest2 exits 0 at a signal, and its tester then takes a moment.
	r := prepare(t, "").withScript(map[string]string{
		"go":        "",
		"kubetest2": `trap 'exit 0' TERM; tester >/dev/null 2>&1 & wait`,
		"tester":    `touch started; tail --pid=$PPID -f /dev/null; sleep 0.5; touch reported`,
	}, "kubetest2/kind.sh")
	r.Expect(r.Start()).To(Succeed())
	started := filepath.Join(r.Dir, "started")
	r.Eventually(started, "1m").Should(BeARegularFile())
	r.Expect(r.Process.Signal(syscall.SIGINT)).To(Succeed())
	r.Expect(r.Process.Signal(syscall.SIGTERM)).To(Succeed())
	r.finishCleanly(1)
	r.Expect(filepath.Join(r.Dir, "reported")).To(BeARegularFile())
}
