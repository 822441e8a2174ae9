package history

import (
	"context"
	"sync"
	"sync/atomic"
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
	waiters atomic.Int64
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
		_, _ = j.append(ledger.Entry{Gap: &ledger.Gap{Operator: j.history.Operator, Cause: ledger.ErrFull.Error()}})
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

// Full reports whether the ledger has reached its cap, after which no request may be admitted.
func (j *Journal) Full() bool { return Read(j, func(*History) bool { return j.writer.Full() }) }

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
	// recheck serves conditions that come true as time passes. A young wait looks sooner.
	recheck = 10 * time.Millisecond
	// breather keeps a flood of entries from being slowed by those who wait on it.
	breather        = time.Millisecond
	longestBreather = 250 * time.Millisecond
	// waitersShare is the inverse of the share of the time that all waiters together may spend on a long history.
	waitersShare = 4
)

// Await returns "" once the condition holds, or else what was missing when ctx ended.
func (j *Journal) Await(ctx context.Context, condition Condition) string {
	j.waiters.Add(1)
	defer j.waiters.Add(-1)
	first := j.Now()
	var last time.Duration
	for {
		j.mu.Lock()
		began := j.Now()
		missing, changed := condition(j.history, began), j.changed
		took := j.Now() - began
		// One slow look may have been the scheduler's doing.
		cost := min(took, last)
		last = took
		j.mu.Unlock()
		if missing == "" || ctx.Err() != nil {
			return missing
		}
		select {
		case <-time.After(min(longestBreather, max(breather, cost*waitersShare*time.Duration(j.waiters.Load())))):
		case <-ctx.Done():
		}
		select {
		case <-changed:
		case <-time.After(min(max(breather, (began-first)/8), recheck)):
		case <-ctx.Done():
		}
	}
}
