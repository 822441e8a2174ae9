package history

import (
	"sync"

	"github.com/handsoff-e2e/handsoff/internal/ledger"
)

// replica is a History that takes in new entries only between two readers.
type replica struct {
	// mu is held by the reader.
	mu      sync.Mutex
	history *History

	queueMu sync.Mutex
	queue   []ledger.Entry
}

// maxQueued bounds the queue while no one reads. An entry takes more memory there than in a History.
const maxQueued = 1024

func (r *replica) enqueue(entry ledger.Entry) {
	r.queueMu.Lock()
	defer r.queueMu.Unlock()
	r.queue = append(r.queue, entry)
	if len(r.queue) == maxQueued {
		go read(r, func(*History) bool { return true })
	}
}

func (r *replica) dequeueAll() []ledger.Entry {
	r.queueMu.Lock()
	defer r.queueMu.Unlock()
	entries := r.queue
	r.queue = nil
	return entries
}

func read[T any](r *replica, look func(*History) T) T {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, entry := range r.dequeueAll() {
		r.history.Add(entry)
	}
	return look(r.history)
}

// Read calls look with all that has been recorded. It is for look-ups, since the recorder makes some too.
func Read[T any](j *Journal, look func(*History) T) T { return read(&j.current, look) }

// Review is Read for the rules, which may take as long as they need. Its History shares no object with Read's.
func Review[T any](j *Journal, judge func(*History) T) T { return read(&j.judged, judge) }
