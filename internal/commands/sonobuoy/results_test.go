package sonobuoy

import (
	"archive/tar"
	"compress/gzip"
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"testing"
	"testing/fstest"
	"time"

	. "github.com/onsi/gomega"
)

// received is the worker's and the aggregator's part: the files in the archive that the done file names.
func received(g Gomega, r Results) map[string]string {
	path, err := os.ReadFile(filepath.Join(r.Dir, "done"))
	g.Expect(err).To(Succeed())
	g.Expect(string(path)).To(And(HavePrefix(r.Dir+"/"), HaveSuffix(".gz")))
	file, err := os.Open(string(path))
	g.Expect(err).To(Succeed())
	defer file.Close()
	plain, err := gzip.NewReader(file)
	g.Expect(err).To(Succeed())

	files, archive := map[string]string{}, tar.NewReader(plain)
	for {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			return files
		}
		g.Expect(err).To(Succeed())
		content, err := io.ReadAll(archive)
		g.Expect(err).To(Succeed())
		files[header.Name] = string(content)
	}
}

func write(dir string, files map[string]string) error {
	folder := fstest.MapFS{}
	for name, content := range files {
		folder[name] = &fstest.MapFile{Data: []byte(content)}
	}
	return os.CopyFS(dir, folder)
}

func TestAllArtifactsAreHandedOverOnceTheRunHasEnded(t *testing.T) {
	g, r := NewWithT(t), Results{Dir: t.TempDir()}
	crash := errors.New("crashed")
	g.Expect(r.Deliver(t.Context(), func(_ context.Context, artifacts string) error {
		if _, err := os.Stat(filepath.Join(r.Dir, "done")); err == nil {
			return errors.New("done too early")
		}
		return errors.Join(crash, write(artifacts, map[string]string{junitFile: "findings", "logs/operator.log": "output", ".report.json.new": "half"}))
	})).To(MatchError(crash))
	g.Expect(received(g, r)).To(Equal(map[string]string{junitFile: "findings", "logs/operator.log": "output"}))
}

func TestARunWithNoReportIsHandedOverAsAFailure(t *testing.T) {
	for want, cause := range map[string]error{"profile.yaml:3: unknown key": errors.New("profile.yaml:3: unknown key"), "without a report": nil} {
		g, r := NewWithT(t), Results{Dir: t.TempDir()}
		err := r.Deliver(t.Context(), func(context.Context, string) error { return cause })
		g.Expect(errors.Is(err, cause)).To(BeTrue(), "%v", err)
		g.Expect(received(g, r)).To(And(
			HaveKeyWithValue(junitFile, MatchRegexp(`<failure [^>]*`+want)),
			HaveKeyWithValue("report.json", ContainSubstring(`"verdict": "error"`)),
		))
	}
}

func TestAnInterruptedRunGetsTimeToReport(t *testing.T) {
	g, r := NewWithT(t), Results{Dir: t.TempDir(), Grace: time.Hour}
	ctx, interrupt := context.WithCancel(t.Context())
	interrupt()
	g.Expect(r.Deliver(ctx, func(_ context.Context, artifacts string) error {
		return write(artifacts, map[string]string{junitFile: "interrupted"})
	})).To(Succeed())
	g.Expect(received(g, r)).To(Equal(map[string]string{junitFile: "interrupted"}))
}

func TestASlowCleanupDoesNotHoldUpTheReportAndIsNotCutShort(t *testing.T) {
	g, r := NewWithT(t), Results{Dir: t.TempDir(), Grace: time.Millisecond}
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	cleaned, returned := make(chan error), make(chan error, 1)
	go func() {
		returned <- r.Deliver(ctx, func(_ context.Context, artifacts string) error {
			err := write(artifacts, map[string]string{junitFile: "unfinished"})
			interrupt()
			return errors.Join(err, <-cleaned)
		})
	}()
	done := filepath.Join(r.Dir, "done")
	g.Eventually(done, "1m").Should(BeARegularFile())
	g.Expect(received(g, r)).To(Equal(map[string]string{junitFile: "unfinished"}))

	late := errors.New("the cluster is not as it was")
	cleaned <- late
	g.Expect(<-returned).To(MatchError(late))
}

func TestJUnitAloneIsHandedOverIfNoArchiveCanBeWritten(t *testing.T) {
	g, r := NewWithT(t), Results{Dir: t.TempDir()}
	g.Expect(os.Mkdir(filepath.Join(r.Dir, archiveFile), 0o755)).To(Succeed())
	g.Expect(r.Deliver(t.Context(), func(_ context.Context, artifacts string) error {
		return write(artifacts, map[string]string{junitFile: "findings"})
	})).To(MatchError(ContainSubstring("only junit_handsoff.xml is handed over")))

	path, err := os.ReadFile(filepath.Join(r.Dir, "done"))
	g.Expect(err).To(Succeed())
	g.Expect(os.ReadFile(string(path))).To(BeEquivalentTo("findings"))
}
