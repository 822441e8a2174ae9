package ledger

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"sync"

	"github.com/handsoff-e2e/handsoff/internal/base/redact"
)

// Remasker masks a ledger's lines again, for secrets that were learnt after they were written.
// Masking never makes a line longer, so it works in place: with no room on the disk, and while entries are appended.
type Remasker struct {
	mu      sync.Mutex
	file    *os.File
	secrets *redact.Secrets
	// outdated is closed once there is a secret that the last pass may not have known.
	outdated <-chan struct{}
}

// NewRemasker takes a file that nothing has been written to yet.
func NewRemasker(file *os.File, secrets *redact.Secrets) *Remasker {
	return &Remasker{file: file, secrets: secrets, outdated: secrets.Learnt()}
}

// Outdated is closed once Remask has work to do.
func (r *Remasker) Outdated() <-chan struct{} {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.outdated
}

// Remask brings the file up to date. drain must return once an entry that is being written is in the file.
func (r *Remasker) Remask(drain func()) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	select {
	case <-r.outdated:
	default:
		return nil
	}
	next := r.secrets.Learnt()
	drain()
	if err := r.pass(); err != nil {
		return fmt.Errorf("masking the ledger: %w", err)
	}
	r.outdated = next
	return nil
}

func (r *Remasker) pass() error {
	info, err := r.file.Stat()
	if err != nil {
		return err
	}
	lines := scanLines(io.NewSectionReader(r.file, 0, info.Size()))
	var offset int64
	for lines.Scan() {
		line := bytes.TrimSuffix(lines.Bytes(), []byte("\n"))
		if safe := r.maskLine(line); !bytes.Equal(safe, line) {
			if _, err := r.file.WriteAt(safe, offset); err != nil {
				return err
			}
		}
		offset += int64(len(lines.Bytes()))
	}
	return lines.Err()
}

// maskLine returns a line of the same length.
func (r *Remasker) maskLine(line []byte) []byte {
	if !r.secrets.AreIn(line) && !bytes.Contains(line, []byte(`"binary":`)) {
		return line
	}
	var entry Entry
	var safe bytes.Buffer
	if json.Unmarshal(line, &entry) != nil || encode(&safe, masked(entry, r.secrets)) != nil || safe.Len() > len(line)+1 {
		// A full disk has torn the line.
		return r.secrets.Mask(line)
	}
	text := bytes.TrimSuffix(safe.Bytes(), []byte("\n"))
	return append(text, bytes.Repeat([]byte(" "), len(line)-len(text))...)
}
