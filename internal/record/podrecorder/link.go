// Package podrecorder runs a recorder in a pod, for an operator that runs in one too.
//
// The ledger stays with the runner, at the other end of one ordered stream. No request is
// passed on before the runner has admitted it, so a broken stream stops the operator's
// requests instead of hiding them.
package podrecorder

import (
	"encoding/gob"
	"io"
	"sync"

	"github.com/handsoff-e2e/handsoff/internal/ledger"
	"github.com/handsoff-e2e/handsoff/internal/record/recorder"
)

// protocol changes with the messages, since an image that the user names may be of another release.
const protocol = 5

// hello opens the stream.
type hello struct {
	Protocol                 int
	TokenPrefix, AuditPrefix string
}

// welcome answers it.
type welcome struct {
	Endpoint recorder.Endpoint
	Error    string
}

// order goes to the recorder, and has one of its fields set.
type order struct {
	Verdict *verdict
	// EndWatch is the Seq of a watch.
	EndWatch int
	Resync   *recorder.Resync
	// Flush and Disconnect are answered with Flushed.
	Flush, Disconnect bool
}

// verdict answers the dispatch with that number: an Arrival with an Admission, and Listed with Hidden.
type verdict struct {
	Number    int64
	Admission recorder.Admission
	Hidden    []int
	Error     string
}

// dispatch comes from the recorder.
type dispatch struct {
	Number   int64
	Arrival  *recorder.Arrival
	Listed   []recorder.Listed
	Response *ledger.Response
	Delivery *ledger.Delivery
	Flushed  bool
}

// link is one end of the stream. gob keeps bytes that are no text, as JSON would not.
type link struct {
	io.Closer
	decoder *gob.Decoder
	mu      sync.Mutex
	encoder *gob.Encoder
}

func newLink(stream io.ReadWriteCloser) *link {
	return &link{Closer: stream, decoder: gob.NewDecoder(stream), encoder: gob.NewEncoder(stream)}
}

type message interface {
	hello | welcome | order | dispatch
}

// send closes the link if it fails, so that the reader at this end tells of it.
func send[M message](l *link, m M) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.encoder.Encode(m) != nil {
		_ = l.Close()
	}
}

func receive[M message](l *link) (m M, err error) {
	err = l.decoder.Decode(&m)
	return m, err
}
