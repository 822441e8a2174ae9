// Package jobs tests kubetest-config/prow with Prow's own config loader.
package jobs

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	"sigs.k8s.io/prow/pkg/config"
)

const (
	root    = "../../.."
	jobsDir = root + "/kubetest-config/prow"
)

func load(dir string) (*config.Config, error) {
	return config.LoadStrict("testdata/config.yaml", []string{dir}, nil, "")
}

func jobs(t *testing.T) map[string]config.JobBase {
	loaded, err := load(jobsDir)
	NewWithT(t).Expect(err).To(Succeed())
	byName := map[string]config.JobBase{}
	for _, job := range loaded.GetPresubmitsStatic("handsoff-e2e/handsoff") {
		byName[job.Name] = job.JobBase
	}
	for _, job := range loaded.AllPeriodics() {
		byName[job.Name] = job.JobBase
	}
	return byName
}

func commandLine(job config.JobBase) []string {
	return slices.Concat(job.Spec.Containers[0].Command, job.Spec.Containers[0].Args)
}

func TestProwAcceptsTheJobs(t *testing.T) {
	g, all := NewWithT(t), jobs(t)
	for name, args := range map[string][]string{
		"pull-handsoff-e2e-kind":    {"--provider=kind"},
		"ci-handsoff-e2e-kind-1-34": {"--provider=kind", "--kubernetes-version=1.34"},
		"ci-handsoff-e2e-kind-1-35": {"--provider=kind", "--kubernetes-version=1.35"},
		"ci-handsoff-e2e-kind-1-36": {"--provider=kind", "--kubernetes-version=1.36"},
		"ci-handsoff-e2e-kind-1-37": {"--provider=kind", "--kubernetes-version=1.37"},
		"ci-handsoff-e2e-kops-aws":  {"--provider=kops", "--lease=aws-account", "--cluster-config=kubetest-config/kops/aws.yaml"},
		"ci-handsoff-e2e-kops-gce":  {"--provider=kops", "--lease=gce-project", "--cluster-config=kubetest-config/kops/gce.yaml"},
	} {
		g.Expect(all).To(HaveKey(name))
		g.Expect(commandLine(all[name])).To(ContainElements(args), name)
	}
}

func TestTheLoaderRefusesAMistake(t *testing.T) {
	for _, c := range []struct{ file, right, wrong, message string }{
		{"kind-presubmit.yaml", "grace_period:", "grace_periode:", `unknown field "grace_periode"`},
		{"kops-periodics.yaml", "interval: 24h", "interval: daily", "daily"},
		{"kind-versions.yaml", "kind-1-35", "kind-1-34", "duplicated"},
	} {
		g, dir := NewWithT(t), t.TempDir()
		text, err := os.ReadFile(filepath.Join(jobsDir, c.file))
		g.Expect(err).To(Succeed())
		g.Expect(os.WriteFile(filepath.Join(dir, c.file), []byte(strings.Replace(string(text), c.right, c.wrong, 1)), 0o644)).To(Succeed())
		g.Expect(load(dir)).Error().To(MatchError(ContainSubstring(c.message)))
	}
}

func TestEachJobHasWhatItsClusterNeeds(t *testing.T) {
	for name, job := range jobs(t) {
		t.Run(name, func(t *testing.T) {
			g, container := NewWithT(t), job.Spec.Containers[0]
			g.Expect(container.Command).To(ContainElement("hack/ginkgo-e2e.sh"))
			g.Expect(job.DecorationConfig.GracePeriod.Get()).To(BeNumerically(">=", 5*time.Minute))
			if slices.Contains(container.Args, "--provider=kind") {
				g.Expect(container.Command[0]).To(Equal("wrapper.sh"))
				g.Expect(container.Env).To(ContainElement(HaveField("Name", "DOCKER_IN_DOCKER_ENABLED")))
				g.Expect(container.SecurityContext.Privileged).To(HaveValue(BeTrue()))
			} else {
				g.Expect(container.Env).To(ContainElement(HaveField("Name", "HANDSOFF_KOPS_ADMIN_ACCESS")))
				g.Expect(job.DecorationConfig.GracePeriod.Get()).To(BeNumerically(">", 35*time.Minute), "the time to dump and to delete")
			}
		})
	}
}

var pathInRepository = regexp.MustCompile(`^(?:--[a-z-]+=)?([a-z-]+/.*)$`)

func TestTheFilesThatJobsNameExist(t *testing.T) {
	g := NewWithT(t)
	var paths []string
	for _, job := range jobs(t) {
		for _, arg := range commandLine(job) {
			if match := pathInRepository.FindStringSubmatch(arg); match != nil {
				paths = append(paths, filepath.Join(root, match[1]))
			}
		}
	}
	slices.Sort(paths)
	g.Expect(slices.Compact(paths)).To(HaveEach(BeARegularFile()))
}
