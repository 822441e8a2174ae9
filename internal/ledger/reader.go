package ledger

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
	"unique"
)

// FileName is the ledger's name in the artifacts folder.
const FileName = "ledger.jsonl"

// maxLine is far above the largest body that is kept, even with each of its bytes escaped.
const maxLine = 128 << 20

// ErrTorn ends a ledger whose writer died within a line. The entries before it are good.
var ErrTorn = errors.New("the ledger ends in half a line")

// Reader reads a saved ledger, and holds one line of it at a time.
type Reader struct {
	name  string
	lines *bufio.Scanner
	// line is the number of the last one that was scanned.
	line int
	// watches is how many the header has.
	watches int
	// One decoder serves all lines, which saves a third of the garbage. fed counts the bytes that it was given.
	decoder *json.Decoder
	feed    *bytes.Reader
	fed     int64
}

// NewReader takes the name to give in errors.
func NewReader(in io.Reader, name string) *Reader {
	r := &Reader{name: name, lines: scanLines(in), feed: &bytes.Reader{}}
	r.decoder = json.NewDecoder(r.feed)
	// To pass over a fact that is not understood could turn a failure into a pass.
	r.decoder.DisallowUnknownFields()
	return r
}

// scanLines keeps each line's end, whose lack shows that the line is torn.
func scanLines(in io.Reader) *bufio.Scanner {
	lines := bufio.NewScanner(in)
	lines.Buffer(make([]byte, 256<<10), maxLine)
	lines.Split(linesWithEnds)
	return lines
}

func linesWithEnds(data []byte, atEOF bool) (advance int, line []byte, err error) {
	if end := bytes.IndexByte(data, '\n'); end >= 0 {
		return end + 1, data[:end+1], nil
	}
	if atEOF && len(data) > 0 {
		return len(data), data, nil
	}
	return 0, nil, nil
}

// Next returns the next entry. After the last it returns io.EOF or ErrTorn.
func (r *Reader) Next() (Entry, error) { return r.SkipTo(r.line + 1) }

// SkipTo returns the entry on a later line, and decodes none before it but the header.
func (r *Reader) SkipTo(line int) (Entry, error) {
	for {
		if err := r.scan(); err != nil {
			return Entry{}, err
		}
		if r.line > 1 && r.line < line {
			continue
		}
		if entry, err := r.decode(r.lines.Bytes()); err != nil || r.line >= line {
			return entry, err
		}
	}
}

func (r *Reader) scan() error {
	r.line++
	scanned := r.lines.Scan()
	switch err := r.lines.Err(); {
	case errors.Is(err, bufio.ErrTooLong):
		return r.errorf("the ledger is damaged: this line is over %d MiB long", maxLine>>20)
	case err != nil:
		return r.errorf("%w", err)
	case scanned:
		return nil
	case r.line == 1:
		return fmt.Errorf("%s: the ledger is empty", r.name)
	}
	return io.EOF
}

func (r *Reader) decode(text []byte) (Entry, error) {
	if r.line == 1 {
		text = bytes.TrimPrefix(text, []byte("\ufeff"))
		if err := checkFormat(text); err != nil {
			return Entry{}, r.errorf("%w", err)
		}
	}

	var entry Entry
	r.feed.Reset(bytes.TrimSpace(text))
	r.fed += r.feed.Size()
	switch err := r.decoder.Decode(&entry); {
	case err != nil && !bytes.HasSuffix(text, []byte("\n")) && !json.Valid(text):
		return Entry{}, ErrTorn
	case err != nil && strings.HasPrefix(err.Error(), "json: unknown field"):
		return Entry{}, r.errorf("%s: a newer handsoff wrote this ledger, or it is damaged", strings.TrimPrefix(err.Error(), "json: "))
	case errors.Is(err, io.EOF):
		return Entry{}, r.errorf("the ledger is damaged: this line is empty")
	case err != nil:
		return Entry{}, r.errorf("the ledger is damaged: %w", err)
	case r.decoder.InputOffset() < r.fed:
		return Entry{}, r.errorf("the ledger is damaged: text follows the entry")
	}
	if fault := entry.fault(r.line, r.watches); fault != "" {
		return Entry{}, r.errorf("the ledger is damaged: %s", fault)
	}
	if entry.Header != nil {
		r.watches = len(entry.Header.Policy.Watches)
	}
	entry.shareStrings()
	return entry, nil
}

func (r *Reader) errorf(format string, args ...any) error {
	return fmt.Errorf("%s:%d: %w", r.name, r.line, fmt.Errorf(format, args...))
}

// checkFormat reads nothing else of the header, since a newer one may have any shape.
func checkFormat(line []byte) error {
	var first struct{ Header struct{ Format int } }
	switch err := json.Unmarshal(line, &first); {
	case err != nil || first.Header.Format < 1:
		return errors.New("this is not a handsoff ledger: it does not start with a whole header")
	case first.Header.Format > FormatVersion:
		return fmt.Errorf("the ledger has format %d, and this handsoff reads up to format %d; use a newer one", first.Header.Format, FormatVersion)
	}
	return nil
}

// shareStrings keeps one copy of the words that most entries repeat, for whoever holds on to them.
func (e Entry) shareStrings() {
	share := func(words ...*string) {
		for _, word := range words {
			*word = unique.Make(*word).Value()
		}
	}
	if r := e.Request; r != nil {
		share(&r.Operator, &r.Verb, &r.Protocol, &r.Manager, &r.ContentType, &r.Object.Resource, &r.Object.Namespace)
	}
	if v := e.Version; v != nil {
		share(&v.UID, &v.Why, &v.Object.Resource, &v.Object.Namespace)
		for i := range v.Changes {
			change := &v.Changes[i]
			share((*string)(&change.Op), (*string)(&change.Path), (*string)(&change.Nature))
		}
	}
}
