package process

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
)

func TestAMountIsSeenByTheTreeAloneAndHidesNothing(t *testing.T) {
	g, source, parent := NewWithT(t), t.TempDir(), t.TempDir()
	g.Expect(errors.Join(
		os.WriteFile(filepath.Join(source, "token"), []byte("mounted "), 0o600),
		os.WriteFile(filepath.Join(parent, "file"), []byte("kept "), 0o600),
		os.Symlink("file", filepath.Join(parent, "link")),
		os.Mkdir(filepath.Join(parent, "folder"), 0o700),
	)).To(Succeed())

	var output strings.Builder
	cmd := exec.Command("sh", "-c", "cat new/deep/token file link; grep CapAmb /proc/self/status; touch folder/written")
	cmd.Dir, cmd.Stdout, cmd.Stderr = parent, &output, &output
	tree, err := Namespace{Mounts: []Mount{{Source: source, Target: filepath.Join(parent, "new", "deep")}}}.Start(cmd)
	if errors.Is(err, ErrNoMounts) && exec.Command("unshare", "--map-root-user", "--mount", "true").Run() != nil {
		t.Skip(err)
	}
	g.Expect(err).To(Succeed())
	<-tree.Done()

	g.Expect(output.String()).To(MatchRegexp(`^mounted kept kept CapAmb:\s+0+\n$`))
	g.Expect(filepath.Join(parent, "folder", "written")).To(BeAnExistingFile())
	g.Expect(filepath.Join(parent, "new")).NotTo(BeAnExistingFile())
}

func TestAMountThatNeedsANewFolderInTheRootIsNotPossible(t *testing.T) {
	g := NewWithT(t)
	g.Expect(Mount{Target: "/no-such-folder/certs"}.Possible()).To(BeFalse())
	g.Expect(Mount{Target: filepath.Join(t.TempDir(), "new", "certs")}.Possible()).To(BeTrue())
}
