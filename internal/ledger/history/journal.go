package history

import (
	"sync"
	"time"

	"github.com/handsoff-e2e/handsoff/internal/ledger"
)

// Clock is the operator's.
type Clock interface {
	// Now is the time since the run began.
	Now() time.Duration
	// Ahead is how far it has been moved.
	Ahead() time.Duration
}

type machineClock struct{ started time.Time }

func (c machineClock) Now() time.Duration { return time.Since(c.started) }
func (machineClock) Ahead() time.Duration { return 0 }

// Journal is a run's ledger while it is written. It numbers entries and stores them, and never waits for a reader.
// It is safe for concurrent use.
type Journal struct {
	// Clock stamps the entries. Replace it before the journal is shared.
	Clock    Clock
	operator string

	mu     sync.Mutex
	writer *ledger.Writer
	seq    int
	// broken is set once a write to the file has failed.
	broken bool
	// changed is closed and replaced at each entry.
	changed chan struct{}

	// The rules get a History of their own, since the recorder looks things up in the other.
	current, judged replica
}

// NewJournal starts a ledger with its header.
func NewJournal(writer *ledger.Writer, header ledger.Header) *Journal {
	started := time.Now()
	j := &Journal{Clock: machineClock{started}, operator: header.Operator, writer: writer, changed: make(chan struct{})}
	j.current.history, j.judged.history = New(), New()
	j.current.history.alias, j.judged.history.alias = writer.Alias, writer.Alias
	header.Format, header.Started = ledger.FormatVersion, started.UTC()
	j.Record(ledger.Entry{Header: &header})
	return j
}

// Record appends an entry and returns its Seq. A ledger that cannot be written makes the run an error.
func (j *Journal) Record(entry ledger.Entry) int {
	j.mu.Lock()
	defer j.mu.Unlock()
	wasCut, wasFull := j.writer.Cut(), j.writer.Full()
	seq, err := j.append(entry)
	if err != nil && !j.broken {
		j.broken = true
		_, _ = j.append(ledger.Entry{Remark: &ledger.Remark{Kind: ledger.Error, Text: err.Error()}})
	}
	if j.writer.Cut() && !wasCut {
		_, _ = j.append(ledger.Entry{Remark: &ledger.Remark{
			Kind: ledger.Note, Text: "the ledger reached its cap on content, so later entries marked \"withheld\" give sizes and changes, but no body or object",
		}})
	}
	if j.writer.Full() && !wasFull {
		_, _ = j.append(ledger.Entry{Gap: &ledger.Gap{Operator: j.operator, Cause: ledger.ErrFull.Error()}})
	}
	close(j.changed)
	j.changed = make(chan struct{})
	return seq
}

func (j *Journal) append(entry ledger.Entry) (int, error) {
	j.seq++
	entry.Seq, entry.Ahead, entry.At = j.seq, j.Clock.Ahead(), j.Now()
	err := j.writer.Write(entry)
	facts := withoutContent(entry)
	j.current.enqueue(facts)
	j.judged.enqueue(facts)
	return entry.Seq, err
}

// withoutContent keeps bodies, which no History holds, from piling up while a reader is busy.
func withoutContent(entry ledger.Entry) ledger.Entry {
	if entry.Request != nil {
		request := *entry.Request
		request.Body, request.Binary = "", nil
		entry.Request = &request
	}
	if entry.Version != nil {
		version := *entry.Version
		version.Content = nil
		entry.Version = &version
	}
	return entry
}

// Full reports whether the ledger has reached its cap, after which no request may be admitted.
func (j *Journal) Full() bool {
	j.mu.Lock()
	defer j.mu.Unlock()
	return j.writer.Full()
}

// Remark records the harness's word on a check, or on the run if check is empty.
func (j *Journal) Remark(check string, kind ledger.RemarkKind, text string) {
	j.Record(ledger.Entry{Remark: &ledger.Remark{Check: check, Kind: kind, Text: text}})
}

// Now is the time on the ledger's clock.
func (j *Journal) Now() time.Duration { return j.Clock.Now() }

// Seq is the number of the latest entry. It waits for one that is being written.
func (j *Journal) Seq() int {
	j.mu.Lock()
	defer j.mu.Unlock()
	return j.seq
}

func (j *Journal) nextChange() <-chan struct{} {
	j.mu.Lock()
	defer j.mu.Unlock()
	return j.changed
}
