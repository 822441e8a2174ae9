package ledger

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"github.com/handsoff-e2e/handsoff/framework/internal/redact"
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
	encoder *json.Encoder
	out     *countingWriter
	secrets *redact.Secrets
	// These are what is left of each budget.
	large, small int
}

// NewWriter writes each entry to out at once, so that a crash loses none.
func NewWriter(out io.Writer, secrets *redact.Secrets) *Writer {
	counted := &countingWriter{Writer: out}
	encoder := json.NewEncoder(counted)
	encoder.SetEscapeHTML(false)
	return &Writer{encoder: encoder, out: counted, secrets: secrets, large: largeBudget, small: smallBudget}
}

type countingWriter struct {
	io.Writer
	written int
}

func (c *countingWriter) Write(p []byte) (int, error) {
	c.written += len(p)
	return c.Writer.Write(p)
}

// Full reports whether the file has reached its cap. Entries are still written, so that the run can be wound up.
func (w *Writer) Full() bool { return w.out.written >= maxBytes }

// Cut reports whether content was left out for its size.
func (w *Writer) Cut() bool { return w.large < 0 || w.small < 0 }

// Write appends the entry. It masks text for people in place, so that reports
// made from the entry are safe too, and leaves the facts whole.
func (w *Writer) Write(entry Entry) error {
	switch {
	case entry.Request != nil:
		entry.Request = w.safeRequest(*entry.Request)
	case entry.Version != nil:
		entry.Version.Why = w.secrets.MaskText(entry.Version.Why)
		entry.Version = w.safeVersion(*entry.Version)
	case entry.Response != nil:
		entry.Response.Message = w.secrets.MaskText(entry.Response.Message)
	case entry.Process != nil:
		entry.Process.LogTail = w.secrets.MaskText(entry.Process.LogTail)
	case entry.Copy != nil:
		entry.Copy.Why = w.secrets.MaskText(entry.Copy.Why)
	case entry.Remark != nil:
		entry.Remark.Text = w.secrets.MaskText(entry.Remark.Text)
	}
	if err := w.encoder.Encode(entry); err != nil {
		return fmt.Errorf("writing the ledger: %w", err)
	}
	return nil
}

func (w *Writer) safeRequest(r Request) *Request {
	if r.Withheld == "" && !w.afford(len(r.Body)+len(r.Binary)) {
		r.Withheld = WithheldSize
	}
	if r.Withheld != "" {
		r.Body, r.Binary = "", nil
	}
	r.Body, r.Binary = w.secrets.MaskText(r.Body), w.secrets.Mask(r.Binary)
	return &r
}

func (w *Writer) safeVersion(v Version) *Version {
	v.Labels, v.Fields = w.maskValues(v.Labels), w.maskValues(v.Fields)
	if !w.afford(len(v.Content)) {
		v.Content, v.Withheld = nil, WithheldSize
	} else if v.Content = w.secrets.Mask(v.Content); len(v.Content) > 0 && !json.Valid(v.Content) {
		v.Content, v.Withheld = nil, WithheldSecret
	}
	return &v
}

func (w *Writer) maskValues(values map[string]string) map[string]string {
	masked := make(map[string]string, len(values))
	for key, value := range values {
		masked[key] = w.secrets.MaskText(value)
	}
	return masked
}

func (w *Writer) afford(size int) bool {
	left := &w.small
	if size > largeContent {
		left = &w.large
	}
	*left -= size
	return *left >= 0 || size == 0
}
