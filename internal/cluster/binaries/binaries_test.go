package binaries

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"crypto/sha512"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"runtime"
	"testing"

	. "github.com/onsi/gomega"
)

// The programs here are stand-ins that only tell their version. The tests under test/ install and run real ones.
func versionScript(version string) []byte {
	return []byte("#!/bin/sh\necho Kubernetes v" + version + "\n")
}

// serveEnvtest serves releases in the form of envtest's index, on a machine with no micromamba and an empty cache.
func serveEnvtest(t *testing.T, corrupt bool, versions ...string) *httptest.Server {
	mux := http.NewServeMux()
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	index := "releases:\n"
	for _, version := range versions {
		var archive bytes.Buffer
		zipped, program := gzip.NewWriter(&archive), versionScript(version)
		files := tar.NewWriter(zipped)
		headerErr := files.WriteHeader(&tar.Header{Name: "controller-tools/envtest/" + apiServer, Mode: 0o755, Size: int64(len(program))})
		_, writeErr := files.Write(program)
		NewWithT(t).Expect([]error{headerErr, writeErr, files.Close(), zipped.Close()}).To(HaveEach(Succeed()))

		name := fmt.Sprintf("envtest-v%s-%s-%s.tar.gz", version, runtime.GOOS, runtime.GOARCH)
		index += fmt.Sprintf("  v%s:\n    %s: {hash: '%x', selfLink: %s/%[2]s}\n", version, name, sha512.Sum512(archive.Bytes()), server.URL)
		if corrupt {
			archive.WriteByte(0)
		}
		mux.HandleFunc("/"+name, func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(archive.Bytes()) })
	}
	mux.HandleFunc("/index", func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, index) })

	for name, value := range map[string]string{
		"HANDSOFF_ENVTEST_INDEX": server.URL + "/index", "HANDSOFF_CACHE": t.TempDir(), "PATH": t.TempDir(), "KUBEBUILDER_ASSETS": "",
		mirrorVariable: server.URL + "/release",
	} {
		t.Setenv(name, value)
	}
	return server
}

func find(t *testing.T, version string, progress *[]string) (Set, error) {
	return Finder{Version: version, Log: io.Discard, Progress: func(line string) { *progress = append(*progress, line) }}.Find(t.Context())
}

func TestEnvtestsSetIsInstalledOnce(t *testing.T) {
	g, server := NewWithT(t), serveEnvtest(t, false, "1.3.9", "1.34.0", "1.34.1", "1.35.0")
	var progress []string
	installed, err := find(t, "", &progress)
	g.Expect(err).To(Succeed())
	g.Expect(installed).To(And(HaveField("Version", "1.34.1"), HaveField("ControllerManager", ""), HaveField("APIServer", BeARegularFile())))
	g.Expect(progress).To(ContainElement(ContainSubstring("installing Kubernetes 1.34 with envtest's download")))
	g.Expect(find(t, "1.3", &progress)).To(HaveField("Version", "1.3.9"))

	server.Close()
	g.Expect(find(t, "1.34", &progress)).To(Equal(installed))
}

func TestAFailedInstallSaysWhyAndLeavesNothing(t *testing.T) {
	g := NewWithT(t)
	serveEnvtest(t, true, "1.34.1")
	micromamba := filepath.Join(os.Getenv("PATH"), "micromamba")
	g.Expect(os.WriteFile(micromamba, []byte("#!/bin/sh\necho nothing provides it; exit 1\n"), 0o755)).To(Succeed())

	_, err := find(t, "1.34", new([]string))
	g.Expect(err).To(MatchError(MatchRegexp(`(?s)micromamba: .*nothing provides it.*envtest's download: .*checksum mismatch`)))
	_, err = find(t, "1.99", new([]string))
	g.Expect(err).To(MatchError(ContainSubstring("it has no release 1.99")))
	g.Expect(os.ReadDir(filepath.Join(os.Getenv("HANDSOFF_CACHE"), "kubernetes"))).To(BeEmpty())
}

func TestKubebuilderAssetsComeFirstUnlessAnotherVersionIsWanted(t *testing.T) {
	g, assets := NewWithT(t), t.TempDir()
	serveEnvtest(t, false, "1.34.1")
	t.Setenv("KUBEBUILDER_ASSETS", assets)
	var progress []string
	_, err := find(t, "", &progress)
	g.Expect(err).To(MatchError(ContainSubstring("KUBEBUILDER_ASSETS is " + assets + ": there is no kube-apiserver")))

	g.Expect(os.WriteFile(filepath.Join(assets, apiServer), versionScript("1.30.2"), 0o755)).To(Succeed())
	g.Expect(find(t, "", &progress)).To(HaveField("APIServer", filepath.Join(assets, apiServer)))
	g.Expect(find(t, "1.34", &progress)).To(HaveField("Version", "1.34.1"))
	g.Expect(progress).To(ContainElement(ContainSubstring("holds Kubernetes 1.30.2 and 1.34 is wanted")))
}
