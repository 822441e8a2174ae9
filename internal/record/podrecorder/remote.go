package podrecorder

import (
	"context"
	"errors"
	"fmt"
	"io"
	"sync"

	"github.com/handsoff-e2e/handsoff/internal/cluster/kube"
	"github.com/handsoff-e2e/handsoff/internal/record/recorder"
)

// Config is what the runner's end works with.
type Config struct {
	Sink                     recorder.Sink
	TokenPrefix, AuditPrefix string
	// Lost is called at most once, if the stream fails before Close.
	Lost func(cause string)
}

// Remote is a recorder in another process.
type Remote struct {
	link     *link
	config   Config
	endpoint recorder.Endpoint
	flushed  chan struct{}
	ended    chan struct{}
	over     sync.Once
}

// Attach greets a recorder that Serve runs, and from then on hands what it sees to the Sink.
func Attach(ctx context.Context, stream io.ReadWriteCloser, config Config) (*Remote, error) {
	r := &Remote{link: newLink(stream), config: config, flushed: make(chan struct{}, 1), ended: make(chan struct{})}
	defer context.AfterFunc(ctx, func() { _ = stream.Close() })()
	send(r.link, hello{Protocol: protocol, TokenPrefix: config.TokenPrefix, AuditPrefix: config.AuditPrefix})
	answer, err := receive[welcome](r.link)
	if err == nil && answer.Error != "" {
		err = kube.Final(errors.New(answer.Error))
	}
	if err != nil {
		_ = stream.Close()
		return nil, err
	}
	r.endpoint = answer.Endpoint
	go r.listen()
	return r, nil
}

func (r *Remote) listen() {
	defer close(r.ended)
	for {
		switch next, err := receive[dispatch](r.link); {
		case err != nil:
			r.lose(fmt.Sprintf("the connection to its recorder in the cluster ended (%v)", err))
			return
		case next.Arrival != nil:
			// An admission may wait for an answer that is further down the stream.
			go r.admit(next.Number, *next.Arrival)
		case next.Listed != nil:
			go r.hide(next.Number, next.Listed)
		case next.Response != nil:
			r.config.Sink.Answer(*next.Response)
		case next.Delivery != nil:
			r.config.Sink.Deliver(*next.Delivery)
		case next.Flushed:
			r.flushed <- struct{}{}
		}
	}
}

func (r *Remote) admit(number int64, arrival recorder.Arrival) {
	admission, err := r.config.Sink.Admit(arrival)
	given := &verdict{Number: number, Admission: admission}
	if err != nil {
		given.Error = err.Error()
	}
	send(r.link, order{Verdict: given})
}

func (r *Remote) hide(number int64, objects []recorder.Listed) {
	send(r.link, order{Verdict: &verdict{Number: number, Hidden: r.config.Sink.Hide(objects)}})
}

func (r *Remote) lose(cause string) {
	r.over.Do(func() { r.config.Lost(cause) })
	_ = r.link.Close()
}

// Endpoint is where the recorder listens.
func (r *Remote) Endpoint() recorder.Endpoint { return r.endpoint }

// EndWatch is the recorder's.
func (r *Remote) EndWatch(request int) { send(r.link, order{EndWatch: request}) }

// Resync is the recorder's.
func (r *Remote) Resync(given recorder.Resync) { send(r.link, order{Resync: &given}) }

// Flush returns once the Sink has all that the recorder has seen, or Lost has been called.
func (r *Remote) Flush(ctx context.Context) { r.await(ctx, order{Flush: true}) }

// Disconnect is the recorder's.
func (r *Remote) Disconnect(ctx context.Context) { r.await(ctx, order{Disconnect: true}) }

func (r *Remote) await(ctx context.Context, given order) {
	go send(r.link, given)
	select {
	case <-r.flushed:
	case <-r.ended:
	case <-ctx.Done():
		r.lose("its recorder in the cluster stopped answering")
	}
}

// Close ends the recorder.
func (r *Remote) Close() error {
	r.over.Do(func() {})
	return r.link.Close()
}
