package environment

import (
	"context"
	"sync/atomic"
	"time"

	"github.com/handsoff-e2e/handsoff/internal/judge/roles"
	"github.com/handsoff-e2e/handsoff/internal/ledger"
	"github.com/handsoff-e2e/handsoff/internal/ledger/history"
	"github.com/handsoff-e2e/handsoff/internal/record/recorder"
)

// disconnectTimeout is for a recorder in a pod that has stopped answering.
const disconnectTimeout = time.Minute

// Restart stops the operator under test, by force after grace, and starts it again. meanwhile may be nil.
func (e *Environment) Restart(ctx context.Context, grace time.Duration, meanwhile func() error) error {
	o := e.underTest()
	if err := o.launcher.Stop(grace); err != nil {
		return err
	}
	o.beginDowntime(ctx)
	if err := e.Factory.ReleaseLeases(ctx); err != nil {
		return err
	}
	if meanwhile != nil && o.standsBy {
		if err := e.standBy(ctx, o); err != nil {
			return err
		}
	}
	if meanwhile != nil {
		e.down.Store(true)
		err := meanwhile()
		e.down.Store(false)
		if err != nil {
			return err
		}
	}
	o.downtime.current.Store(0)
	return o.start(ctx)
}

// downtime is the time between an operator's stop and its next start.
type downtime struct {
	// stops counts them, and current is that count during a downtime and otherwise 0.
	stops, current atomic.Int64
}

// beginDowntime has the recorder close the connections of an operator that was stopped. A request that
// was sent just before may still be on its way, but one on a new connection comes from a survivor.
func (o *operator) beginDowntime(ctx context.Context) {
	o.downtime.current.Store(o.downtime.stops.Add(1))
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), disconnectTimeout)
	defer cancel()
	o.recorder.Disconnect(ctx)
}

// downtimeSink records the first request of each downtime as a sign of life.
type downtimeSink struct {
	recorder.Sink
	operator *operator
	journal  *history.Journal
}

func (s downtimeSink) Admit(arrival recorder.Arrival) (recorder.Admission, error) {
	if arrival.Disconnects > 0 && s.operator.downtime.current.CompareAndSwap(int64(arrival.Disconnects), 0) {
		request := arrival.Verb + " " + roles.Target(history.AccessOf(arrival.Request))
		s.journal.Record(ledger.Entry{Process: &ledger.Process{Operator: s.operator.spec.Name, Event: ledger.Survived, Detail: request}})
	}
	return s.Sink.Admit(arrival)
}
