package kind

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
)

func TestAConfigReadsTheSameHoweverItWasSaved(t *testing.T) {
	const clean = "kind: Cluster\napiVersion: " + configVersion + "\nnodes:\n- role: control-plane\n- role: worker\n"
	g, path := NewWithT(t), filepath.Join(t.TempDir(), "kind.yaml")
	for _, saved := range []string{clean, "\ufeff" + strings.ReplaceAll(clean, "\n", "\r\n"), "---\n# nothing\n---\n" + clean + "---\n"} {
		g.Expect(os.WriteFile(path, []byte(saved), 0o644)).To(Succeed())
		g.Expect(ReadConfig(path)).To(HaveField("Nodes", HaveLen(2)), saved)
	}
}
