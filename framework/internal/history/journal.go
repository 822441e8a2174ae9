package history

import (
	"context"
	"sync"
	"time"

	"github.com/handsoff-e2e/handsoff/framework/internal/ledger"
)

// Journal is a run's ledger while it is written: it numbers entries, stores
// them, keeps the History, and lets callers wait on it. It is safe for concurrent use.
type Journal struct {
	mu      sync.Mutex
	started time.Time
	writer  *ledger.Writer
	history *History
	changed chan struct{}
	broken  bool
}

// NewJournal starts a ledger with its header.
func NewJournal(writer *ledger.Writer, header ledger.Header) *Journal {
	j := &Journal{started: time.Now(), writer: writer, history: New(), changed: make(chan struct{})}
	header.Format, header.Started = ledger.FormatVersion, j.started.UTC()
	j.Record(ledger.Entry{Header: &header})
	return j
}

// Record appends an entry and returns its Seq. A ledger that cannot be written makes the run an error.
func (j *Journal) Record(entry ledger.Entry) int {
	j.mu.Lock()
	defer j.mu.Unlock()
	wasCut := j.writer.Cut()
	seq, err := j.append(entry)
	if err != nil && !j.broken {
		j.broken = true
		_, _ = j.append(ledger.Entry{Remark: &ledger.Remark{Kind: ledger.Error, Text: err.Error()}})
	}
	if j.writer.Cut() && !wasCut {
		_, _ = j.append(ledger.Entry{Remark: &ledger.Remark{
			Kind: ledger.Note, Text: "the ledger reached its cap, so later entries marked \"withheld\" give sizes and changes, but no body or object",
		}})
	}
	close(j.changed)
	j.changed = make(chan struct{})
	return seq
}

func (j *Journal) append(entry ledger.Entry) (int, error) {
	entry.Seq, entry.At = j.history.Last.Seq+1, j.Now()
	err := j.writer.Write(entry)
	j.history.Add(entry)
	return entry.Seq, err
}

// Remark records the harness's word on a check, or on the run if check is empty.
func (j *Journal) Remark(check string, kind ledger.RemarkKind, text string) {
	j.Record(ledger.Entry{Remark: &ledger.Remark{Check: check, Kind: kind, Text: text}})
}

// Now is the time on the ledger's clock.
func (j *Journal) Now() time.Duration { return time.Since(j.started) }

// Seq is the number of the latest entry.
func (j *Journal) Seq() int { return Read(j, func(h *History) int { return h.Last.Seq }) }

// Read calls look while no entry is added.
func Read[T any](j *Journal, look func(*History) T) T {
	j.mu.Lock()
	defer j.mu.Unlock()
	return look(j.history)
}

// Condition names what is still missing, or returns "" when it holds.
type Condition func(h *History, now time.Duration) string

const (
	// recheck serves conditions that come true as time passes.
	recheck = 10 * time.Millisecond
	// breather keeps a flood of entries from being slowed by those who wait on it.
	breather = time.Millisecond
)

// Await returns "" once the condition holds, or else what was missing when ctx ended.
func (j *Journal) Await(ctx context.Context, condition Condition) string {
	for {
		j.mu.Lock()
		missing, changed := condition(j.history, j.Now()), j.changed
		j.mu.Unlock()
		if missing == "" || ctx.Err() != nil {
			return missing
		}
		select {
		case <-changed:
			time.Sleep(breather)
		case <-time.After(recheck):
		case <-ctx.Done():
		}
	}
}
