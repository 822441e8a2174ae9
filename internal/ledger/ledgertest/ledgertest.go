// Package ledgertest gives tests saved ledgers: real ones, and scripted ones of any size.
package ledgertest

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/handsoff-e2e/handsoff/internal/base/pointer"
	"github.com/handsoff-e2e/handsoff/internal/base/redact"
	"github.com/handsoff-e2e/handsoff/internal/ledger"
	"github.com/handsoff-e2e/handsoff/internal/ledger/policy"
)

// Format1 returns the ledger of a real run, whose operator's only fault is that it labels four
// namespaces. The file never changes: it stands for the ledgers that users have stored.
func Format1(t testing.TB) string { return stored(t, "format1") }

// Format1Conduct is another that never changes. Its operator logs a Secret, gives up after an
// injected 500, and holds a grant that it does not use.
func Format1Conduct(t testing.TB) string { return stored(t, "format1-conduct") }

func stored(t testing.TB, folder string) string {
	_, here, _, _ := runtime.Caller(0)
	text, err := os.ReadFile(filepath.Join(here, "../../../../framework/testdata", folder, ledger.FileName))
	must(t, err)
	return string(text)
}

// Save returns a new artifacts folder with that ledger.
func Save(t testing.TB, text string) string {
	dir := t.TempDir()
	must(t, os.WriteFile(filepath.Join(dir, ledger.FileName), []byte(text), 0o644))
	return dir
}

// Reader reads a ledger from its text.
func Reader(text string) *ledger.Reader {
	return ledger.NewReader(strings.NewReader(text), ledger.FileName)
}

func must(t testing.TB, err error) {
	if err != nil {
		t.Helper()
		t.Fatal(err)
	}
}

// The checks of a Script.
const (
	Created = "scope/created"
	Growth  = "size/growth"
	Request = "size/request"
)

// Script writes the ledger of a run that watches ConfigMaps.
type Script struct {
	Secrets redact.Secrets

	t        testing.TB
	operator string
	file     *os.File
	buffer   *bufio.Writer
	writer   *ledger.Writer
	seq      int
	revision uint64
	roles    map[ledger.Ref]ledger.Role
}

// NewScript takes the run up to where the checks act.
func NewScript(t testing.TB, operator string) *Script {
	file, err := os.Create(filepath.Join(t.TempDir(), ledger.FileName))
	must(t, err)
	s := &Script{t: t, operator: operator, file: file, buffer: bufio.NewWriter(file), roles: map[ledger.Ref]ledger.Role{}}
	s.writer = ledger.NewWriter(s.buffer, &s.Secrets)
	s.Add(ledger.Entry{Header: &ledger.Header{
		Format: ledger.FormatVersion, Operator: operator, Profile: "my.yaml", Checks: []ledger.Check{{ID: Created}, {ID: Growth}, {ID: Request}},
		Policy: policy.Policy{Watches: []policy.Watch{{Kind: "ConfigMap"}}},
	}})
	s.Add(ledger.Entry{Tracked: &ledger.Tracked{Resource: ledger.Ref{Resource: "configmaps"}, Kind: "ConfigMap"}})
	s.Add(ledger.Entry{Phase: &ledger.Phase{Name: ledger.PhaseStart}})
	return s
}

// Add appends an entry a millisecond after the last, and returns its line.
func (s *Script) Add(entry ledger.Entry) int {
	s.seq++
	entry.Seq, entry.At = s.seq, time.Duration(s.seq)*time.Millisecond
	must(s.t, s.writer.Write(entry))
	return s.seq
}

// Copy has the harness create a ConfigMap.
func (s *Script) Copy(check string, role ledger.Role, name string) ledger.Ref {
	ref := ledger.Ref{Resource: "configmaps", Namespace: "ns", Name: name}
	s.roles[ref] = role
	s.Add(ledger.Entry{Copy: &ledger.Copy{Token: name, Check: check, Role: role, Object: ref, Why: "label demo/managed is absent"}})
	s.Step(ledger.Create, ref)
	return ref
}

// Step has the harness store a version with no annotation.
func (s *Script) Step(action ledger.Action, ref ledger.Ref) {
	step := ledger.Step{Action: action, Object: ref, Began: s.seq}
	step.ResourceVersion = s.store(ref, nil, nil)
	s.Add(ledger.Entry{Step: &step})
}

// Annotate has the operator patch the annotation demo/note.
func (s *Script) Annotate(ref ledger.Ref, value string) {
	annotations := map[string]string{"demo/note": value}
	body, _ := json.Marshal(annotations) // It holds only strings.
	request := s.Send(ledger.Request{Verb: "patch", Object: ref, Body: fmt.Sprintf(`{"metadata":{"annotations":%s}}`, body)})
	revision := s.store(ref, annotations, []ledger.Change{{Op: ledger.Add, Path: pointer.To("metadata", "annotations", "demo/note")}})
	s.Answer(request, ref, revision)
}

// Send records a write by the operator, and returns its line.
func (s *Script) Send(request ledger.Request) int {
	request.Operator, request.Manager, request.Protocol, request.ContentType = s.operator, "manager", "HTTP/2.0", "application/merge-patch+json"
	request.Write, request.Bytes = true, len(request.Body)
	return s.Add(ledger.Entry{Request: &request})
}

// Answer accepts a write.
func (s *Script) Answer(request int, ref ledger.Ref, revision uint64) {
	s.Add(ledger.Entry{Response: &ledger.Response{
		Request: request, Status: http.StatusOK, Objects: []ledger.Item{{Namespace: ref.Namespace, Name: ref.Name, ResourceVersion: revision}},
	}})
}

// Revision is that of the newest version.
func (s *Script) Revision() uint64 { return s.revision }

func (s *Script) store(ref ledger.Ref, annotations map[string]string, changes []ledger.Change) uint64 {
	s.revision++
	type metadata struct {
		Name        string            `json:"name"`
		Annotations map[string]string `json:"annotations,omitempty"`
	}
	content, _ := json.Marshal(map[string]metadata{"metadata": {ref.Name, annotations}}) // It holds only strings.
	version := ledger.Version{Object: ref, UID: ref.Name, ResourceVersion: s.revision, Bytes: len(content), Changes: changes, Content: content}
	if s.roles[ref] != ledger.Decoy {
		version.Matches = []int{0}
	}
	s.Add(ledger.Entry{Version: &version})
	return s.revision
}

// Finish gives each check its evidence, ends the run, and returns its artifacts folder.
func (s *Script) Finish() string {
	for _, check := range []string{Created, Growth, Request} {
		s.Add(ledger.Entry{Evidence: &ledger.Evidence{Check: check}})
		s.Add(ledger.Entry{Remark: &ledger.Remark{Check: check, Kind: ledger.Ended}})
	}
	s.Add(ledger.Entry{Phase: &ledger.Phase{Name: ledger.PhaseJudge}})
	must(s.t, errors.Join(s.buffer.Flush(), s.file.Close()))
	return filepath.Dir(s.file.Name())
}

// Flood returns the folder of a run with so many patches, spread evenly over decoys called app-0, app-1 and so on.
func Flood(t testing.TB, requests, objects int) string {
	s := NewScript(t, "flooder")
	refs := make([]ledger.Ref, objects)
	for i := range refs {
		refs[i] = s.Copy(Created, ledger.Decoy, fmt.Sprint("app-", i))
	}
	for i := range requests {
		s.Annotate(refs[i%objects], fmt.Sprint("round ", i/objects))
	}
	return s.Finish()
}
