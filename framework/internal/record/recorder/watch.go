package recorder

import (
	"io"
	"net/http"
	"sync/atomic"

	"k8s.io/apimachinery/pkg/watch"

	"github.com/handsoff-e2e/handsoff/framework/internal/cluster/kube"
	"github.com/handsoff-e2e/handsoff/framework/internal/ledger"
	"github.com/handsoff-e2e/handsoff/framework/internal/record/wire"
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

func (r *Recorder) openWatch(request int, answer *http.Response) io.ReadCloser {
	body := &watchBody{
		recorder: r, request: request, upstream: answer.Body,
		frames: wire.NewFrames(answer.Body, answer.Header.Get("Content-Type")),
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.watches[request] = body
	return body
}

// watchBody passes on one event at a time, and holds none back.
type watchBody struct {
	recorder *Recorder
	request  int
	upstream io.ReadCloser
	frames   *wire.Frames
	ended    atomic.Bool
	// frame is the event being passed on, and unsent what is left of it.
	frame, unsent []byte
}

func (b *watchBody) Read(p []byte) (int, error) {
	if b.frames == nil {
		return b.upstream.Read(p)
	}
	if len(b.unsent) == 0 {
		// The proxy asks for more only once it has flushed the last.
		b.recordFrame()
		frame, err := b.frames.Next()
		if err != nil && b.ended.Load() {
			return 0, io.EOF
		} else if err != nil {
			return 0, err
		}
		b.frame, b.unsent = frame, frame
	}
	n := copy(p, b.unsent)
	b.unsent = b.unsent[n:]
	return n, nil
}

func (b *watchBody) recordFrame() {
	if b.frame == nil {
		return
	}
	eventType, message := b.frames.Decode(b.frame)
	b.frame = nil
	delivery := ledger.Delivery{Request: b.request, Objects: items(message)}
	if watch.EventType(eventType) == watch.Bookmark && len(message.Objects) == 1 {
		delivery.ResourceVersion = kube.Revision(message.Objects[0].ResourceVersion)
	}
	b.recorder.config.Sink.Deliver(delivery)
}

func (b *watchBody) Close() error {
	b.recorder.mu.Lock()
	delete(b.recorder.watches, b.request)
	b.recorder.mu.Unlock()
	b.recorder.config.Sink.Deliver(ledger.Delivery{Request: b.request, Closed: true})
	return b.upstream.Close()
}
