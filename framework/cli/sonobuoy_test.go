package cli

import (
	"os"
	"path/filepath"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/handsoff-e2e/handsoff/internal/commands/sonobuoy"
)

func TestThePluginHandsOverWhyItCouldNotStart(t *testing.T) {
	// This test may itself run in a pod.
	t.Setenv("KUBERNETES_SERVICE_HOST", "")
	for argument, want := range map[string]string{
		"--colour": "unknown flag: --colour", "stray": "unknown command", "--only=scoop": "no check or family", "--procs=-1": "cannot be negative",
		"--only=scope": "needs a pod with a ServiceAccount",
	} {
		g, dir := NewWithT(t), t.TempDir()
		t.Setenv(sonobuoy.ResultsVariable, dir)
		cmd := sonobuoyCommand(new(int))
		cmd.SilenceErrors, cmd.SilenceUsage = true, true
		cmd.SetArgs([]string{argument})
		g.Expect(cmd.Execute()).To(MatchError(ContainSubstring(want)))
		g.Expect(filepath.Join(dir, "done")).To(BeARegularFile())
		g.Expect(os.ReadFile(filepath.Join(dir, "handsoff", "junit_handsoff.xml"))).To(MatchRegexp(`<failure [^>]*` + want))
	}
}
