//go:build linux

package image

import (
	"archive/tar"
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"syscall"
	"testing"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	. "github.com/onsi/gomega"
)

func unpack(g *WithT, image v1.Image, root string) {
	content := mutate.Extract(image)
	defer content.Close()
	for archive := tar.NewReader(content); ; {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			return
		}
		g.Expect(err).To(Succeed())
		text, err := io.ReadAll(archive)
		g.Expect(err).To(Succeed())
		path := filepath.Join(root, header.Name)
		g.Expect(os.MkdirAll(filepath.Dir(path), 0o755)).To(Succeed())
		g.Expect(os.WriteFile(path, text, header.FileInfo().Mode())).To(Succeed())
	}
}

// The shell stands for a handsoff that was built with cgo.
func TestAProgramThatNeedsLibrariesRunsFromItsImageAlone(t *testing.T) {
	g, root := NewWithT(t), t.TempDir()
	image, err := ofProgram(t.Context(), "/bin/sh", runtime.GOARCH, t.TempDir())
	g.Expect(err).To(Succeed())
	config, err := image.ConfigFile()
	g.Expect(err).To(Succeed())
	unpack(g, image, root)

	cmd := &exec.Cmd{Path: config.Config.Entrypoint[0], Args: []string{"sh", "-c", "echo /hand*"}, Env: config.Config.Env, Dir: "/"}
	cmd.SysProcAttr = &syscall.SysProcAttr{Chroot: root}
	if os.Getuid() != 0 {
		cmd.SysProcAttr.Cloneflags = syscall.CLONE_NEWUSER
		cmd.SysProcAttr.UidMappings = []syscall.SysProcIDMap{{HostID: os.Getuid(), Size: 1}}
	}
	output, err := cmd.CombinedOutput()
	if os.IsPermission(err) && os.Getuid() != 0 {
		t.Skip("this machine gives a user no namespace to chroot in")
	}
	g.Expect(string(output), err).To(Equal(Program + "\n"))
}

func TestTheSameProgramGivesTheSameImage(t *testing.T) {
	g := NewWithT(t)
	var digests []v1.Hash
	for range 2 {
		image, err := ofProgram(t.Context(), "/bin/sh", runtime.GOARCH, t.TempDir())
		g.Expect(err).To(Succeed())
		digest, err := image.Digest()
		g.Expect(err).To(Succeed())
		digests = append(digests, digest)
	}
	g.Expect(digests[1]).To(Equal(digests[0]))
}
