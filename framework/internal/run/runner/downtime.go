package runner

import (
	"context"
	"sync/atomic"
	"time"

	"github.com/handsoff-e2e/handsoff/framework/internal/judge/roles"
	"github.com/handsoff-e2e/handsoff/framework/internal/ledger"
	"github.com/handsoff-e2e/handsoff/framework/internal/ledger/history"
	"github.com/handsoff-e2e/handsoff/framework/internal/record/recorder"
)

// disconnectTimeout is for a recorder in a pod that has stopped answering.
const disconnectTimeout = time.Minute

// downtime is the time between an operator's stop and its next start.
type downtime struct {
	// stops counts them, and current is that count during a downtime and otherwise 0.
	stops, current atomic.Int64
}

func (d *downtime) end() { d.current.Store(0) }

// beginDowntime has the recorder close the connections of an operator that was stopped. A request that
// was sent just before may still be on its way, but one on a new connection comes from a survivor.
func (r *run) beginDowntime(a *actor) {
	a.downtime.current.Store(a.downtime.stops.Add(1))
	ctx, cancel := context.WithTimeout(context.WithoutCancel(r.ctx), disconnectTimeout)
	defer cancel()
	a.recorder.Disconnect(ctx)
}

// downtimeKeeper records the first request of each downtime as a sign of life.
type downtimeKeeper struct {
	recorder.Keeper
	actor   *actor
	journal *history.Journal
}

func (k downtimeKeeper) Admit(arrival recorder.Arrival) (recorder.Admission, error) {
	if arrival.Disconnects > 0 && k.actor.downtime.current.CompareAndSwap(int64(arrival.Disconnects), 0) {
		request := arrival.Verb + " " + roles.Target(history.AccessOf(arrival.Request))
		k.journal.Record(ledger.Entry{Process: &ledger.Process{Operator: k.actor.Name, Event: ledger.Survived, Detail: request}})
	}
	return k.Keeper.Admit(arrival)
}
