// Package audit reads the API server's audit log, to find requests that went around the recorder.
package audit

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"math"
	"os"
	"strings"

	"github.com/handsoff-e2e/handsoff/internal/ledger"
)

// A policy logs each request on arrival, and no body.
const policyHeader = `apiVersion: audit.k8s.io/v1
kind: Policy
omitStages: [ResponseStarted, ResponseComplete, Panic]
rules:
`

// AccountsPolicy logs the requests of ServiceAccounts, which is what operators run as.
const AccountsPolicy = policyHeader + `  - {level: Metadata, userGroups: ["system:serviceaccounts"]}
`

// Policy logs every request but those of the trusted users.
func Policy(trusted ...string) []byte {
	users, _ := json.Marshal(trusted)
	return fmt.Appendf(nil, policyHeader+"  - {level: None, users: %s}\n  - {level: Metadata}\n", users)
}

// Log returns one API server's audit log from an offset on.
type Log func(ctx context.Context, offset int64) ([]byte, error)

// File is a log on this machine.
func File(path string) Log {
	return func(_ context.Context, offset int64) ([]byte, error) {
		file, err := os.Open(path)
		if err != nil {
			return nil, err
		}
		defer file.Close()
		return io.ReadAll(io.NewSectionReader(file, offset, math.MaxInt64-offset))
	}
}

// Reader follows audit logs as they grow.
type Reader struct {
	Logs []Log
	// RecordedPrefix starts the Audit-ID of each request that passed a recorder.
	RecordedPrefix string
	// Suspect reports whether a user's requests may be the operator's.
	Suspect func(user string) bool

	offsets map[int]int64
}

// Bypasses returns the unrecorded requests that were logged since the last call.
func (r *Reader) Bypasses(ctx context.Context) ([]ledger.Bypass, error) {
	if r.offsets == nil {
		r.offsets = map[int]int64{}
	}
	var bypasses []ledger.Bypass
	for i, log := range r.Logs {
		text, err := log(ctx, r.offsets[i])
		if err != nil {
			return nil, fmt.Errorf("reading the audit log: %w", err)
		}
		// The last line may be half written.
		text = text[:bytes.LastIndexByte(text, '\n')+1]
		r.offsets[i] += int64(len(text))
		for line := range bytes.Lines(text) {
			var event struct {
				AuditID, RequestURI, Verb string
				User                      struct{ Username string }
			}
			if err := json.Unmarshal(line, &event); err != nil {
				return nil, fmt.Errorf("reading the audit log: %w", err)
			}
			if !strings.HasPrefix(event.AuditID, r.RecordedPrefix) && r.Suspect(event.User.Username) {
				path, _, _ := strings.Cut(event.RequestURI, "?")
				bypasses = append(bypasses, ledger.Bypass{User: event.User.Username, Verb: event.Verb, Path: path})
			}
		}
	}
	return bypasses, nil
}
