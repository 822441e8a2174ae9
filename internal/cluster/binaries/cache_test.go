package binaries

import (
	"crypto/sha256"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"runtime"
	"sync/atomic"
	"testing"

	. "github.com/onsi/gomega"
)

// serveRelease is a mirror of dl.k8s.io with the controller manager of 1.34.1, and counts its requests.
func serveRelease(t *testing.T, served []byte) *atomic.Int32 {
	var requests atomic.Int32
	path := fmt.Sprintf("/v1.34.1/bin/%s/%s/%s", runtime.GOOS, runtime.GOARCH, controllerManager)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		requests.Add(1)
		switch r.URL.Path {
		case path:
			_, _ = w.Write(served)
		case path + ".sha256":
			_, _ = fmt.Fprintf(w, "%x", sha256.Sum256(versionScript("1.34.1")))
		default:
			http.NotFound(w, r)
		}
	}))
	t.Cleanup(server.Close)
	t.Setenv(mirrorVariable, server.URL)
	return &requests
}

func mustFind(t *testing.T) Set {
	set, err := find(t, "", new([]string))
	NewWithT(t).Expect(err).To(Succeed())
	return set
}

func TestAControllerManagerIsTakenOnlyWithItsChecksumAndAFailureIsNotRepeated(t *testing.T) {
	g := NewWithT(t)
	serveEnvtest(t, false, "1.34.1")
	requests := serveRelease(t, versionScript("1.34.2"))
	set := mustFind(t)
	record := filepath.Join(filepath.Dir(set.APIServer), controllerManager+".failed")
	g.Expect(set.ControllerManager).To(BeEmpty())
	g.Expect(set.Incomplete).To(And(ContainSubstring("does not have its published checksum"), ContainSubstring("remove "+record)))
	g.Expect(filepath.Join(filepath.Dir(set.APIServer), controllerManager)).NotTo(BeAnExistingFile())

	g.Expect(mustFind(t)).To(Equal(set))
	g.Expect(requests.Load()).To(BeEquivalentTo(2), "a later run asks for nothing")
	g.Expect(os.Remove(record)).To(Succeed())
	g.Expect(mustFind(t)).To(Equal(set))
	g.Expect(requests.Load()).To(BeEquivalentTo(4))

	requests = serveRelease(t, versionScript("1.34.1"))
	for range 2 {
		g.Expect(os.ReadFile(mustFind(t).ControllerManager)).To(Equal(versionScript("1.34.1")))
		g.Expect(requests.Load()).To(BeEquivalentTo(2), "another mirror completes the set, once")
	}
}

func TestPinnedAssetsAreTakenAsTheyAre(t *testing.T) {
	g, assets := NewWithT(t), t.TempDir()
	serveEnvtest(t, false, "1.34.1")
	requests := serveRelease(t, versionScript("1.34.1"))
	g.Expect(mustFind(t).ControllerManager).To(BeARegularFile())
	requests.Store(0)

	t.Setenv("KUBEBUILDER_ASSETS", assets)
	g.Expect(os.WriteFile(filepath.Join(assets, apiServer), versionScript("1.34.1"), 0o755)).To(Succeed())
	g.Expect(mustFind(t)).To(And(HaveField("ControllerManager", ""), HaveField("Incomplete", ContainSubstring("KUBEBUILDER_ASSETS has none"))))
	g.Expect(requests.Load()).To(BeZero())
	g.Expect(os.ReadDir(assets)).To(HaveLen(1))
}

func TestAnUnknownVersionListsThoseThatExist(t *testing.T) {
	serveEnvtest(t, false, "1.34.0", "1.34.1")
	_, err := find(t, "1.34.3", new([]string))
	NewWithT(t).Expect(err).To(MatchError(ContainSubstring("only [1.34.1, 1.34.0]")))
}

func TestADamagedCacheMendsItself(t *testing.T) {
	for name, harm := range map[string]func(program string) error{
		"truncated":      func(program string) error { return os.Truncate(program, 12) },
		"not executable": func(program string) error { return os.Chmod(program, 0o644) },
		"empty, with no stamp": func(program string) error {
			_ = os.Remove(stampFile(program))
			return os.Truncate(program, 0)
		},
		"half installed": func(program string) error {
			_ = os.Mkdir(filepath.Join(program, "../..", scratchPrefix+"killed"), 0o755)
			return os.Remove(program)
		},
	} {
		for _, program := range []string{apiServer, controllerManager} {
			t.Run(program+" "+name, func(t *testing.T) {
				g := NewWithT(t)
				serveEnvtest(t, false, "1.34.1")
				serveRelease(t, versionScript("1.34.1"))
				set := mustFind(t)
				path := filepath.Join(filepath.Dir(set.APIServer), program)
				g.Expect(harm(path)).To(Succeed())

				g.Expect(mustFind(t)).To(Equal(set))
				g.Expect(os.ReadFile(path)).To(Equal(versionScript("1.34.1")))
				g.Expect(isProgram(path)).To(BeTrue())
				g.Expect(os.ReadDir(filepath.Join(path, "../.."))).To(HaveLen(1))
			})
		}
	}
}

func TestADamagedCacheWithNoNetworkSaysHowToMendIt(t *testing.T) {
	g, server := NewWithT(t), serveEnvtest(t, false, "1.34.1")
	set := mustFind(t)
	server.Close()
	g.Expect(os.Truncate(set.APIServer, 12)).To(Succeed())
	_, err := find(t, "", new([]string))
	g.Expect(err).To(MatchError(ContainSubstring(
		filepath.Dir(set.APIServer) + " is damaged: kube-apiserver does not run: exit status 127; remove that folder")))
}
