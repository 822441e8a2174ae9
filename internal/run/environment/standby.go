package environment

import (
	"context"
	"errors"
	"slices"
	"sync/atomic"
	"time"

	"github.com/handsoff-e2e/handsoff/internal/base/concurrently"
	"github.com/handsoff-e2e/handsoff/internal/ledger"
	"github.com/handsoff-e2e/handsoff/internal/record/recorder"
	"github.com/handsoff-e2e/handsoff/internal/run/launcher"
)

// Once a write of a standby replica is held, it may take so long to listen, and sleep so long. After that it is taken to wait for that write.
const heldWriteTimeout, heldWriteSleep = 10 * time.Second, time.Second

// admitFromTheStart has the objects that predate the operator pass its webhooks, as they would have in production.
// A sample may be of no use without their defaults, and in another version than the stored one it cannot be made at all.
func (e *Environment) admitFromTheStart(ctx context.Context) error {
	servers := slices.DeleteFunc(slices.Clone(e.operators), func(o *operator) bool { return o.webhooks == nil })
	if len(servers) == 0 {
		return nil
	}
	// After this its aggregated roles are filled.
	if err := e.AwaitRecorders(); err != nil {
		return err
	}
	if err := concurrently.Each(servers, func(o *operator) error { return e.standBy(ctx, o) }); err != nil {
		return err
	}
	for _, o := range servers {
		if o.endStandby == nil {
			e.Host.Note(o.spec.Name + " does not serve its webhooks as a standby replica, so the objects that predate it have not passed them; see logs/" +
				o.spec.Name + "-standby.log")
			return nil
		}
	}
	e.commandsServeWebhooks.Store(true)
	for _, o := range servers {
		o.standsBy = true
		if err := o.webhooks.InstallWebhooks(ctx); err != nil {
			return err
		}
	}
	return nil
}

// standBy runs a replica of the operator that serves its webhooks and can change nothing. It sets endStandby if that works.
func (e *Environment) standBy(ctx context.Context, o *operator) error {
	gate := &readOnly{released: make(chan struct{}), isCertificate: o.webhooks.MountsAsCertificate}
	config := e.recorderConfig(gate)
	config.AuditPrefix += "standby-"
	proxy, err := recorder.Start(config)
	if err != nil {
		return err
	}
	// Its writes are held for as long as it runs.
	release := e.Clock.Hold()
	closeProxy := func() {
		defer release()
		close(gate.released)
		_ = proxy.Close() // It has recorded nothing.
	}
	stop, err := o.webhooks.StandBy(ctx, proxy.Endpoint(), gate.isStuck)
	if errors.As(err, new(launcher.UnansweredError)) && gate.firstHeld.Load() != nil {
		// The operator itself, whose writes go through, may do better.
		err = nil
	}
	if stop == nil {
		closeProxy()
		return err
	}
	o.endStandby = func() {
		stop()
		closeProxy()
	}
	return nil
}

func (o *operator) stopStandby() {
	if o.endStandby != nil {
		o.endStandby()
		o.endStandby = nil
	}
}

// readOnly is the Sink of a standby replica. It holds each write, where a refusal would make the replica exit or spin.
type readOnly struct {
	released  chan struct{}
	requests  atomic.Int64
	firstHeld atomic.Pointer[time.Time]
	// issuing says that a held write is of its own certificate, which it will not listen without.
	issuing       atomic.Bool
	isCertificate func(ledger.Ref) bool
}

func (r *readOnly) Admit(arrival recorder.Arrival) (recorder.Admission, error) {
	admission := recorder.Admission{Seq: int(r.requests.Add(1))}
	if arrival.Write || arrival.IsSession() {
		r.firstHeld.CompareAndSwap(nil, new(time.Now()))
		if r.isCertificate(arrival.Object) {
			r.issuing.Store(true)
		}
		<-r.released
		admission.Refusal = "a standby replica does not write"
	}
	return admission, nil
}

func (*readOnly) Answer(ledger.Response)       {}
func (*readOnly) Deliver(ledger.Delivery)      {}
func (*readOnly) Hide([]recorder.Listed) []int { return nil }

func (r *readOnly) isStuck(slept time.Duration) bool {
	since := r.firstHeld.Load()
	return r.issuing.Load() || since != nil && (time.Since(*since) > heldWriteTimeout || min(slept, time.Since(*since)) > heldWriteSleep)
}
