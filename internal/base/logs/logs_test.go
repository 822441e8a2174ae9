package logs

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	. "github.com/onsi/gomega"

	"github.com/handsoff-e2e/handsoff/internal/base/redact"
)

func published(t *testing.T, set *Set) string {
	dir := t.TempDir()
	NewWithT(t).Expect(set.Publish(dir)).To(Succeed())
	text, err := os.ReadFile(filepath.Join(dir, "op.log"))
	NewWithT(t).Expect(err).To(Succeed())
	return string(text)
}

func TestASecretIsMaskedEvenIfItIsLearntAfterItWasLogged(t *testing.T) {
	secrets := &redact.Secrets{}
	set := NewSet(secrets)
	for _, part := range []string{`plain pa"ss `, `word, json pa\"ss word, url pa%22ss+word, base64 cGEic3Mgd29yZA==, jwt eyJhbGciOiJF.eyJhdWQiOlsi.c2lnbmF0dXJl`} {
		fmt.Fprint(set.Open("op"), part)
	}
	secrets.Add(`pa"ss word`)
	NewWithT(t).Expect(published(t, set)).To(MatchRegexp(`^plain \*+, json \*+, url \*+, base64 \*+==, jwt \*+$`))
}

func TestAFloodKeepsItsBeginningAndItsEnd(t *testing.T) {
	g, set := NewWithT(t), NewSet(&redact.Secrets{})
	for i := range 20_000 {
		fmt.Fprintln(set.Open("op"), i, strings.Repeat("x", 1000))
	}
	text := published(t, set)
	g.Expect(len(text)).To(BeNumerically("<", 3*kept+100))
	g.Expect(strings.HasPrefix(text, "0 x") && strings.Contains(text, "x\n[handsoff left out ")).To(BeTrue())
	g.Expect(set.Open("op").Tail()).To(MatchRegexp(`\n19999 x+ \.\.\.$`))
}

func TestImportedFilesAreMaskedAndReplaceThoseOfAnEarlierRun(t *testing.T) {
	g, source, published := NewWithT(t), t.TempDir(), t.TempDir()
	g.Expect(os.CopyFS(published, fstest.MapFS{"kind/old-node/kubelet.log": {}, "theirs.log": {}})).To(Succeed())
	g.Expect(os.CopyFS(source, fstest.MapFS{
		"node/inspect.json": {Data: []byte(`"HTTP_PROXY=http://me:swordfish@proxy.example"`)}, "node/system.journal": {Data: []byte("a\x00b")},
	})).To(Succeed())

	set := NewSet(&redact.Secrets{})
	g.Expect([]error{set.Import("kind", source), set.Publish(published)}).To(HaveEach(Succeed()))
	g.Expect(fs.Glob(os.DirFS(published), "kind/*/*")).To(ConsistOf("kind/node/inspect.json"))
	g.Expect(os.ReadFile(filepath.Join(published, "kind/node/inspect.json"))).To(BeEquivalentTo(`"HTTP_PROXY=http****************proxy.example"`))
	g.Expect(filepath.Join(published, "theirs.log")).To(BeAnExistingFile())
}

func TestAFoldedValueIsMaskedInALogThatPodsShare(t *testing.T) {
	secrets := &redact.Secrets{}
	set := NewSet(secrets)
	secrets.Add("correct horse battery")
	set.Open("op").WriteLine("pod", []byte("key: correct horse"))
	set.Open("op").WriteLine("pod", []byte("  battery"))
	NewWithT(t).Expect(published(t, set)).To(MatchRegexp(`^\[pod\] key: \*+\n\[pod\] \*+\n$`))
}
