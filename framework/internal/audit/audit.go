// Package audit reads the API server's audit log, to find requests that went around the recorder.
package audit

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/handsoff-e2e/handsoff/framework/internal/ledger"
)

// Policy logs every request on arrival, but for those of the trusted users. It logs no bodies.
func Policy(trusted ...string) []byte {
	users, _ := json.Marshal(trusted)
	return fmt.Appendf(nil, `apiVersion: audit.k8s.io/v1
kind: Policy
omitStages: [ResponseStarted, ResponseComplete, Panic]
rules:
  - {level: None, users: %s}
  - {level: Metadata}
`, users)
}

// Reader follows an audit log as it grows.
type Reader struct {
	// Path is the log's file.
	Path string
	// RecordedPrefix starts the Audit-ID of each request that passed a recorder.
	RecordedPrefix string
	// Ignored lists the users whose requests prove nothing about the operator.
	Ignored []string

	offset int64
}

// Bypasses returns the unrecorded requests that were logged since the last call.
func (r *Reader) Bypasses() ([]ledger.Bypass, error) {
	file, err := os.Open(r.Path)
	if err != nil {
		return nil, fmt.Errorf("reading the audit log: %w", err)
	}
	defer file.Close()
	if _, err := file.Seek(r.offset, io.SeekStart); err != nil {
		return nil, fmt.Errorf("reading the audit log: %w", err)
	}

	var bypasses []ledger.Bypass
	for lines := bufio.NewReader(file); ; {
		line, err := lines.ReadBytes('\n')
		if errors.Is(err, io.EOF) {
			return bypasses, nil
		}
		var event struct {
			AuditID, RequestURI, Verb string
			User                      struct{ Username string }
		}
		if err := errors.Join(err, json.Unmarshal(line, &event)); err != nil {
			return nil, fmt.Errorf("reading the audit log: %w", err)
		}
		r.offset += int64(len(line))
		if !strings.HasPrefix(event.AuditID, r.RecordedPrefix) && !slices.Contains(r.Ignored, event.User.Username) {
			path, _, _ := strings.Cut(event.RequestURI, "?")
			bypasses = append(bypasses, ledger.Bypass{User: event.User.Username, Verb: event.Verb, Path: path})
		}
	}
}
