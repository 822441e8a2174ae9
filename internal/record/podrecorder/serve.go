package podrecorder

import (
	"context"
	"errors"
	"io"
	"sync"
	"sync/atomic"

	"github.com/handsoff-e2e/handsoff/internal/ledger"
	"github.com/handsoff-e2e/handsoff/internal/record/recorder"
	"github.com/handsoff-e2e/handsoff/internal/record/token"
)

// Serve runs a recorder for the runner at the other end of the stream, until that ends. It fills in what config lacks.
func Serve(stream io.ReadWriteCloser, config recorder.Config) error {
	k := &remoteSink{link: newLink(stream), lost: make(chan struct{})}
	defer k.Close()
	defer close(k.lost)

	greeting, err := receive[hello](k.link)
	if err != nil {
		return err
	}
	config.Sink, config.Tokens, config.AuditPrefix = k, token.Finder(greeting.TokenPrefix), greeting.AuditPrefix
	var serving *recorder.Recorder
	if greeting.Protocol != protocol {
		err = errors.New("its image holds another release of handsoff")
	} else {
		serving, err = recorder.Start(config)
	}
	if err != nil {
		send(k.link, welcome{Error: err.Error()})
		return err
	}
	defer serving.Close()
	send(k.link, welcome{Endpoint: serving.Endpoint()})

	for {
		switch next, err := receive[order](k.link); {
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return err
		case next.Verdict != nil:
			if waiting, known := k.waiting.LoadAndDelete(next.Verdict.Number); known {
				waiting.(chan verdict) <- *next.Verdict
			}
		case next.Resync != nil:
			go serving.Resync(*next.Resync)
		case next.Flush:
			go send(k.link, dispatch{Flushed: true})
		case next.Disconnect:
			go func() {
				serving.Disconnect(context.Background())
				send(k.link, dispatch{Flushed: true})
			}()
		default:
			go serving.EndWatch(next.EndWatch)
		}
	}
}

// remoteSink implements recorder.Sink over the link.
type remoteSink struct {
	*link
	questions atomic.Int64
	// waiting maps the number of each question to the channel for its verdict.
	waiting sync.Map
	lost    chan struct{}
}

func (k *remoteSink) ask(question dispatch) verdict {
	question.Number = k.questions.Add(1)
	answer := make(chan verdict, 1)
	k.waiting.Store(question.Number, answer)
	send(k.link, question)
	select {
	case given := <-answer:
		return given
	case <-k.lost:
		return verdict{Error: "the run is over"}
	}
}

func (k *remoteSink) Admit(arrival recorder.Arrival) (recorder.Admission, error) {
	given := k.ask(dispatch{Arrival: &arrival})
	if given.Error != "" {
		return given.Admission, errors.New(given.Error)
	}
	return given.Admission, nil
}

func (k *remoteSink) Hide(objects []recorder.Listed) []int {
	return k.ask(dispatch{Listed: objects}).Hidden
}

func (k *remoteSink) Answer(response ledger.Response)  { send(k.link, dispatch{Response: &response}) }
func (k *remoteSink) Deliver(delivery ledger.Delivery) { send(k.link, dispatch{Delivery: &delivery}) }
