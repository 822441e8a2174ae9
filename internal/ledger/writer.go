package ledger

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"github.com/handsoff-e2e/handsoff/internal/base/redact"
)

// The bodies and objects in one ledger are bounded, against an operator that loops.
// Large ones have a budget of their own, so that they cannot crowd out the rest.
const (
	largeContent = 32 << 10
	largeBudget  = 16 << 20
	smallBudget  = 64 << 20
)

// maxBytes ends a run. It bounds the file, and with it the memory for its history.
const maxBytes = 256 << 20

// ErrFull is why no request is passed on once the ledger has that size.
var ErrFull = errors.New("the ledger reached its cap of 256 MiB, and the run ended there")

// The reasons for withholding content.
const (
	WithheldSecret = "secret"
	WithheldSize   = "size"
	// WithheldForeign is for a shared cluster's own objects, which may hold anything.
	WithheldForeign = "foreign"
)

// Writer appends entries as JSON lines, with secrets masked. It is not safe for concurrent use.
type Writer struct {
	out     io.Writer
	line    bytes.Buffer
	written int
	secrets *redact.Secrets
	// operated is set once an operator has run.
	operated bool
	// These are what is left of each budget.
	large, small int
}

// NewWriter writes each entry to out at once, so that a crash loses none.
func NewWriter(out io.Writer, secrets *redact.Secrets) *Writer {
	secrets.MarkPublic(ownWords...)
	secrets.Keep(Domain, "kubernetes.io", "k8s.io")
	return &Writer{out: out, secrets: secrets, large: largeBudget, small: smallBudget}
}

// Full reports whether the file has reached its cap. Entries are still written, so that the run can be wound up.
func (w *Writer) Full() bool { return w.written >= maxBytes }

// Cut reports whether content was left out for its size.
func (w *Writer) Cut() bool { return w.large < 0 || w.small < 0 }

// Alias returns a name as Write would store it now. It is safe for concurrent use.
func (w *Writer) Alias(name string) string { return w.secrets.Alias(name) }

// Write appends a masked copy of the entry. It masks text for people in the entry itself too, and leaves the facts whole.
func (w *Writer) Write(entry Entry) error {
	w.markPublic(entry)
	switch {
	case entry.Request != nil:
		entry.Request = w.boundedRequest(*entry.Request)
	case entry.Version != nil:
		entry.Version.Why = w.secrets.MaskText(entry.Version.Why)
		entry.Version.NotWorking = w.secrets.MaskText(entry.Version.NotWorking)
		entry.Version = w.boundedVersion(*entry.Version)
	case entry.Response != nil:
		entry.Response.Message = w.secrets.MaskText(entry.Response.Message)
	case entry.Process != nil:
		entry.Process.LogTail = w.secrets.MaskText(entry.Process.LogTail)
	case entry.Copy != nil:
		entry.Copy.Why = w.secrets.MaskText(entry.Copy.Why)
	case entry.Remark != nil:
		entry.Remark.Text = w.secrets.MaskText(entry.Remark.Text)
	}
	err := encode(&w.line, entry)
	if err == nil && mayHoldSecret(w.line.Bytes(), entry, w.secrets) {
		err = encode(&w.line, masked(entry, w.secrets))
	}
	if err == nil {
		w.written += w.line.Len()
		_, err = w.out.Write(w.line.Bytes())
	}
	if err != nil {
		return fmt.Errorf("writing the ledger: %w", err)
	}
	return nil
}

func encode(line *bytes.Buffer, entry Entry) error {
	line.Reset()
	encoder := json.NewEncoder(line)
	encoder.SetEscapeHTML(false)
	return encoder.Encode(entry)
}

func (w *Writer) boundedRequest(r Request) *Request {
	if r.Withheld == "" && !w.afford(len(r.Body)+len(r.Binary)) {
		r.Withheld = WithheldSize
	}
	if r.Withheld != "" {
		r.Body, r.Binary = "", nil
	}
	return &r
}

func (w *Writer) boundedVersion(v Version) *Version {
	if !w.afford(len(v.Content)) {
		v.Content, v.Withheld = nil, WithheldSize
	}
	return &v
}

func (w *Writer) afford(size int) bool {
	left := &w.small
	if size > largeContent {
		left = &w.large
	}
	*left -= size
	return *left >= 0 || size == 0
}
