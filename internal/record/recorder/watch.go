package recorder

import (
	"io"
	"net/http"
	"slices"
	"sync"
	"sync/atomic"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/watch"

	"github.com/handsoff-e2e/handsoff/internal/cluster/kube"
	"github.com/handsoff-e2e/handsoff/internal/ledger"
	"github.com/handsoff-e2e/handsoff/internal/record/wire"
)

// EndWatch ends the watch that a request opened, between two events, as a timeout would.
func (r *Recorder) EndWatch(request int) {
	r.mu.Lock()
	body := r.watches[request]
	r.mu.Unlock()
	if body != nil {
		body.ended.Store(true)
		_ = body.upstream.Close()
	}
}

func (r *Recorder) openWatch(c call, answer *http.Response) io.ReadCloser {
	body := &watchBody{
		recorder: r, request: c.Seq, upstream: answer.Body, carried: c.carried,
		frames:   wire.NewFrames(answer.Body, answer.Header.Get("Content-Type")),
		arrivals: make(chan []byte), resyncs: make(chan Resync), closed: make(chan struct{}),
	}
	if body.frames != nil && c.Hides {
		unfiltered := make(chan []byte, eventsPerQuestion)
		go body.readUpstream(unfiltered)
		go body.hideInWatch(c.Object, unfiltered)
	} else if body.frames != nil {
		go body.readUpstream(body.arrivals)
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.watches[c.Seq], r.streams[c.carried.stream] = body, c.carried
	return body
}

// watchBody passes on one event at a time, and holds none back unless a Resync says so.
type watchBody struct {
	recorder *Recorder
	request  int
	upstream io.ReadCloser
	frames   *wire.Frames
	carried  *carried
	ended    atomic.Bool

	// arrivals has the API server's events. failure is set before it is closed.
	arrivals chan []byte
	failure  error
	resyncs  chan Resync
	closed   chan struct{}
	closing  sync.Once

	// unsent is what is left of the events being passed on, and record enters those in the ledger.
	unsent []byte
	record func()

	// holds says that no event is passed on. awaited is an order that begins at an object's next event, and kept what one has set aside.
	holds   bool
	awaited Resync
	kept    []byte
}

func (b *watchBody) readUpstream(to chan<- []byte) {
	defer close(to)
	for {
		frame, err := b.frames.Next()
		if err != nil {
			b.failure = err
			return
		}
		if !b.pass(frame, to) {
			b.failure = io.EOF
			return
		}
	}
}

// pass returns false if the watch is closed first.
func (b *watchBody) pass(frame []byte, to chan<- []byte) bool {
	select {
	case to <- frame:
		return true
	case <-b.closed:
		return false
	}
}

func (b *watchBody) Read(p []byte) (int, error) {
	if b.frames == nil {
		return b.upstream.Read(p)
	}
	for len(b.unsent) == 0 {
		// The proxy asks for more only once it has flushed the last.
		if b.record != nil {
			b.record()
			b.record = nil
		}
		if err := b.awaitEvents(); err != nil {
			return 0, err
		}
	}
	n := copy(p, b.unsent)
	b.unsent = b.unsent[n:]
	return n, nil
}

func (b *watchBody) awaitEvents() error {
	arrivals := b.arrivals
	if b.holds {
		arrivals = nil
	}
	select {
	case frame, open := <-arrivals:
		if !open && b.ended.Load() {
			return io.EOF
		} else if !open {
			return b.failure
		}
		b.unsent, b.record = frame, func() { b.recordFrame(frame) }
	case order := <-b.resyncs:
		delivery := ledger.Delivery{Request: b.request, Resync: true}
		b.holds, b.awaited = order.Mode == Replay || order.Mode == Hold && len(order.Objects) == 0, order
		if order.Mode == Plain {
			b.unsent, delivery.Objects = b.carried.again(order.Objects, b.frames)
		} else if order.Mode == Replay && b.kept != nil {
			b.unsent = b.frames.AsModified(b.kept)
		}
		b.record = func() { b.recorder.config.Sink.Deliver(delivery) }
	}
	return nil
}

func (b *watchBody) recordFrame(frame []byte) {
	eventType, message := b.frames.Decode(frame)
	b.carried.note(watch.EventType(eventType), message, frame, b.recorder.config.Tokens.Prefix())
	delivery := ledger.Delivery{Request: b.request, Objects: items(message)}
	isAwaited := func(item ledger.Item) bool {
		return slices.Contains(b.awaited.Objects, types.NamespacedName{Namespace: item.Namespace, Name: item.Name})
	}
	if b.awaited.Mode != Plain && slices.ContainsFunc(delivery.Objects, isAwaited) {
		b.holds, b.kept, b.awaited = b.awaited.Mode == Hold, frame, Resync{}
	}
	if watch.EventType(eventType) == watch.Bookmark && len(message.Objects) == 1 {
		delivery.ResourceVersion = kube.Revision(message.Objects[0].ResourceVersion)
	}
	b.recorder.config.Sink.Deliver(delivery)
}

func (b *watchBody) Close() error {
	b.closing.Do(func() { close(b.closed) })
	b.recorder.mu.Lock()
	delete(b.recorder.watches, b.request)
	b.recorder.mu.Unlock()
	b.recorder.config.Sink.Deliver(ledger.Delivery{Request: b.request, Closed: true})
	return b.upstream.Close()
}
