package test

import (
	"bytes"
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"
	. "github.com/onsi/gomega"
)

var record = flag.Bool("record", false, "have each live case that passes replace its recording")

const recordingsDir = "recordings"

// TestRecorded judges each case with no cluster, by `handsoff report`.
func TestRecorded(t *testing.T) {
	t.Parallel()
	for name, c := range allCases(t) {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			recorded := recordingOf(name, c)
			want := recorded.storedVerdicts(t)
			r := newCall(t, "report", "_artifacts")
			recorded.unpack(r)

			r.expectExitCode(c.code)
			r.report = r.parseReport(r.artifact("report.json"))
			r.Expect(r.report.verdicts()).To(BeComparableTo(want), "the verdicts in %s", recorded.verdictsFile())
			c.expect(r)
		})
	}
}

func TestEachRecordingHasACase(t *testing.T) {
	t.Parallel()
	g, cases := NewWithT(t), allCases(t)
	files, err := os.ReadDir(recordingsDir)
	g.Expect(err).To(Succeed())
	for _, file := range files {
		name, _, _ := strings.Cut(file.Name(), ".")
		_, found := cases[name]
		g.Expect(found).To(BeTrue(), "no case is named %s; remove test/%s/%s", name, recordingsDir, file.Name())
	}
}

// recording is a case's ledger, and a text file with the case's input and the verdicts that the run gave.
type recording struct {
	name string
	// input is the command and the profile, as comments. It shows when a case has changed since it was recorded.
	input string
}

func recordingOf(name string, c testCase) recording {
	command := strings.Join(append([]string{"handsoff run"}, c.args...), " ")
	profile := strings.TrimSpace(c.profile())
	return recording{name: name, input: "# " + strings.ReplaceAll(command+"\n"+profile, "\n", "\n# ") + "\n\n"}
}

func (rec recording) ledgerFile() string   { return filepath.Join(recordingsDir, rec.name+".jsonl.zst") }
func (rec recording) verdictsFile() string { return filepath.Join(recordingsDir, rec.name+".txt") }
func (rec recording) howToRecord() string  { return fmt.Sprintf("make record RUN='^%s$'", rec.name) }

// verdicts gives a line for the run, and one for each check.
func (r report) verdicts() []string {
	lines := []string{r.Verdict}
	for _, each := range r.Checks {
		lines = append(lines, each.Verdict+" "+each.ID)
	}
	return lines
}

func (rec recording) storedVerdicts(t *testing.T) []string {
	t.Helper()
	text, err := os.ReadFile(rec.verdictsFile())
	if err != nil {
		t.Fatalf("%v; record the case with: %s", err, rec.howToRecord())
	}
	verdicts, current := strings.CutPrefix(string(text), rec.input)
	if !current {
		t.Fatalf("the case has changed since %s was recorded; record it again with: %s", rec.verdictsFile(), rec.howToRecord())
	}
	return strings.Split(strings.TrimSpace(verdicts), "\n")
}

// unpack makes the call's artifacts folder, with the ledger in it.
func (rec recording) unpack(r *run) {
	r.Expect(rec.ledgerFile()).To(BeARegularFile(), "record the case with: %s", rec.howToRecord())
	r.unpackLedger(rec.ledgerFile())
}

func (r *run) unpackLedger(path string) {
	packed, err := os.ReadFile(path)
	r.Expect(err).To(Succeed())
	ledger, err := zstd.DecodeTo(nil, packed)
	r.Expect(err).To(Succeed(), path)
	r.Expect(os.Mkdir(r.artifactPath(""), 0o755)).To(Succeed())
	r.Expect(os.WriteFile(r.artifactPath("ledger.jsonl"), ledger, 0o644)).To(Succeed())
}

// hostLabel is on the API server's Lease.
var hostLabel = regexp.MustCompile(`("apiserver.kubernetes.io/identity":"kube-apiserver","kubernetes.io/hostname":)"[^"]*"`)

// save replaces the recording with a finished run.
func (rec recording) save(r *run) {
	ledger, err := withoutContent(r.artifact("ledger.jsonl"))
	r.Expect(err).To(Succeed())
	ledger = hostLabel.ReplaceAll(ledger, []byte(`$1"host"`))
	for _, local := range []string{bin, r.Dir, r.tmp, cacheDir(r.t)} {
		r.Expect(bytes.Contains(ledger, []byte(local))).To(BeFalse(), "the ledger names %s, a path of this machine", local)
	}

	packer, err := zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedBestCompression))
	r.Expect(err).To(Succeed())
	r.Expect(os.WriteFile(rec.ledgerFile(), packer.EncodeAll(ledger, nil), 0o644)).To(Succeed())
	verdicts := rec.input + strings.Join(r.report.verdicts(), "\n") + "\n"
	r.Expect(os.WriteFile(rec.verdictsFile(), []byte(verdicts), 0o644)).To(Succeed())
}

// withoutContent drops the bodies of requests and the content of objects. They are most of a ledger, and no rule reads them.
func withoutContent(ledger string) ([]byte, error) {
	type fields map[string]json.RawMessage
	var out bytes.Buffer
	for line := range strings.Lines(ledger) {
		var entry struct {
			Seq     json.RawMessage `json:"seq"`
			At      json.RawMessage `json:"at"`
			Request fields          `json:"request,omitempty"`
			Version fields          `json:"version,omitempty"`
		}
		if err := json.Unmarshal([]byte(line), &entry); err != nil {
			return nil, err
		}
		if entry.Request == nil && entry.Version == nil {
			out.WriteString(line)
			continue
		}
		delete(entry.Request, "body")
		delete(entry.Request, "binary")
		delete(entry.Version, "content")
		if err := json.NewEncoder(&out).Encode(entry); err != nil {
			return nil, err
		}
	}
	return out.Bytes(), nil
}
