package kind

import (
	"io"
	"os"
	"path/filepath"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/handsoff-e2e/handsoff/internal/cluster"
)

// oneNode ends each stand-in for an engine. Its node takes any archive but one that says "incomplete".
const oneNode = `
case "$*" in
-v) echo "Docker version 29.0.0" ;;
--version) echo "podman version 5.6.0" ;;
ps*cluster=test*) echo node ;;
ps*) ;;
inspect*) echo control-plane ;;
*"config dump") printf 'version = 2\n[plugins."io.containerd.grpc.v1.cri".containerd]\nsnapshotter = "overlayfs"\n' ;;
*"images import"*) read -r archive; [ "$archive" != incomplete ] || { echo "content digest not found"; exit 1; } ;;
*"images tag"*) ;;
*) exit 1 ;;
esac`

// withEngines puts nothing but shell stand-ins on PATH. Each is the branches of a case over its arguments.
func withEngines(t *testing.T, branches map[string]string) (c *Cluster, calls func() string) {
	g, dir := NewWithT(t), t.TempDir()
	log := filepath.Join(dir, "calls")
	for program, own := range branches {
		script := "#!/bin/sh\necho \"" + program + " $*\" >>" + log + "\ncase \"$*\" in\n" + own + "\nesac" + oneNode
		g.Expect(os.WriteFile(filepath.Join(dir, program), []byte(script), 0o755)).To(Succeed())
	}
	t.Setenv("PATH", dir)
	t.Setenv("KIND_EXPERIMENTAL_PROVIDER", "")
	engine, err := findEngine(t.Context(), io.Discard)
	g.Expect(err).To(Succeed())
	return &Cluster{engine: engine, name: "test", host: cluster.QuietHost(dir)}, func() string {
		text, _ := os.ReadFile(log) // Callers assert on the text.
		return string(text)
	}
}

func TestAMinorVersionHasAPublishedImage(t *testing.T) {
	for version, want := range map[string]string{
		"": "kindest/node:v1.34.11@", "1.37": "kindest/node:v1.37.0@", "1.36": "kindest/node:v1.36.4@", "v1.35": "kindest/node:v1.35.5@",
		"1.34": "kindest/node:v1.34.11@", "1.34.11": "kindest/node:v1.34.11@", "1.34.1": "kindest/node:v1.34.1$", "1.3": "kindest/node:v1.3.0$",
	} {
		NewWithT(t).Expect(stockImage(version)).To(MatchRegexp(want), version)
	}
}

func TestPodmanBehindDockersNameIsDrivenAsPodman(t *testing.T) {
	g := NewWithT(t)
	c, _ := withEngines(t, map[string]string{docker: `-v) echo "podman version 5.6.0"; exit ;;`, podman: ""})
	g.Expect(c.program).To(Equal(podman))
	c, _ = withEngines(t, map[string]string{docker: "", podman: ""})
	g.Expect(c.program).To(Equal(docker))
}

func TestPodmanPullsANodeImageByItsFullName(t *testing.T) {
	g := NewWithT(t)
	c, calls := withEngines(t, map[string]string{podman: ""})
	g.Expect(c.pull(t.Context(), stockImage("1.36"))).To(MatchError(ContainSubstring("cannot pull")))
	g.Expect(calls()).To(ContainSubstring("podman pull -- docker.io/kindest/node@sha256:"))
	g.Expect(c.pull(t.Context(), stockImage("1.36.0"))).To(MatchError(ContainSubstring("it has these: 1.37.0, 1.36.4")))
	g.Expect(calls()).To(ContainSubstring("podman pull -- docker.io/kindest/node:v1.36.0\n"))
}

func TestWhatPodmanBuiltGetsTheNameThatPodsAskFor(t *testing.T) {
	g := NewWithT(t)
	c, calls := withEngines(t, map[string]string{podman: `*Id*" localhost/widget:dev") echo 0123; exit ;; save*) echo whole; exit ;;`})
	g.Expect(c.load(t.Context(), "localhost/widget:dev")).To(BeTrue())
	g.Expect(calls()).NotTo(ContainSubstring("images tag"))
	g.Expect(c.load(t.Context(), "widget:dev")).To(BeTrue())
	g.Expect(calls()).To(ContainSubstring("images tag --force localhost/widget:dev docker.io/library/widget:dev"))
	g.Expect(c.load(t.Context(), "other:dev")).To(BeFalse())
}

func TestAnImageThatDoesNotLoadIsLeftToTheNodesIfARegistryHasIt(t *testing.T) {
	const incomplete = `*Id*) echo sha256:0123; exit ;; save*) echo incomplete; exit ;;`
	g := NewWithT(t)
	var notes []string
	load := func(branches string) (bool, error) {
		c, _ := withEngines(t, map[string]string{docker: branches})
		c.host.Note = func(line string) { notes = append(notes, line) }
		return c.Load(t.Context(), "widget:v1")
	}
	g.Expect(load(`"save --platform"*) echo whole; exit ;; ` + incomplete)).To(BeTrue())
	g.Expect(load(`*RepoDigests*) echo "[]"; exit ;; ` + incomplete)).Error().To(MatchError(ContainSubstring("content digest not found")))
	g.Expect(notes).To(BeEmpty())

	g.Expect(load(`*RepoDigests*) echo "[widget@sha256:0123]"; exit ;; ` + incomplete)).To(BeFalse())
	g.Expect(notes).To(HaveExactElements(HavePrefix("the nodes pull widget:v1 from its registry")))
}
