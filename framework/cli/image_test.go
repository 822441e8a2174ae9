package cli

import (
	"io"
	"os"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/google/go-containerregistry/pkg/name"
	"github.com/google/go-containerregistry/pkg/v1/tarball"
	. "github.com/onsi/gomega"
)

func executeImage(args ...string) error {
	cmd := imageCommand(new(int))
	cmd.SilenceErrors, cmd.SilenceUsage = true, true
	cmd.SetOut(io.Discard)
	cmd.SetArgs(args)
	return cmd.Execute()
}

func TestImageWritesAnArchiveWithItsTagAndNothingElse(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("it would compile handsoff")
	}
	g, dir := NewWithT(t), t.TempDir()
	t.Setenv("TMPDIR", dir)
	archive := filepath.Join(dir, "handsoff.tar")
	g.Expect(executeImage("--tag=handsoff:dev", "--output="+archive)).To(Succeed())
	g.Expect(os.ReadDir(dir)).To(HaveLen(1))

	tag, err := name.NewTag("handsoff:dev")
	g.Expect(err).To(Succeed())
	written, err := tarball.ImageFromPath(archive, &tag)
	g.Expect(err).To(Succeed())
	g.Expect(written.ConfigFile()).To(HaveField("Config.Entrypoint", ConsistOf("/handsoff")))
}

func TestImageRefusesBadUsage(t *testing.T) {
	output := "--output=" + filepath.Join(t.TempDir(), "handsoff.tar")
	for want, args := range map[string][]string{
		"name the image":            {output},
		`"Hands Off" is not`:        {output, "--tag=Hands Off"},
		"either --output or --push": {"--tag=handsoff:dev"},
		`"x86" is not one of`:       {output, "--tag=handsoff:dev", "--architecture=x86"},
	} {
		NewWithT(t).Expect(executeImage(args...)).To(MatchError(ContainSubstring(want)))
	}
}
