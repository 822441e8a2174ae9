package kind

import (
	"os"
	"path/filepath"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/handsoff-e2e/handsoff/internal/cluster/binaries"
)

// These files cannot read the constant, as they hand the version to another program.
func TestTheShippedFilesDefaultToTheOneVersion(t *testing.T) {
	for file, keepsToIt := range map[string]OmegaMatcher{
		"kubetest-config/kubetest2/kind.sh":            ContainSubstring("default_image=" + stockImage("") + "\n"),
		"kubetest-config/kubetest2/kops.sh":            ContainSubstring("${KUBERNETES_VERSION:-v" + binaries.DefaultVersion + "."),
		"kubetest-config/github-actions/handsoff.yaml": ContainSubstring(`kubernetes: ["` + binaries.DefaultVersion + `"]`),
		"hack/kind-lab/settings.sh":                    ContainSubstring("kubernetes_version=" + binaries.DefaultVersion + "."),
		"kubetest-config/kops/aws.yaml":                And(Not(ContainSubstring("\nversion:")), ContainSubstring(" "+binaries.DefaultVersion+".")),
		"kubetest-config/kops/gce.yaml":                And(Not(ContainSubstring("\nversion:")), ContainSubstring(" "+binaries.DefaultVersion+".")),
	} {
		NewWithT(t).Expect(os.ReadFile(filepath.Join("../../../..", file))).To(keepsToIt, file)
	}
}
