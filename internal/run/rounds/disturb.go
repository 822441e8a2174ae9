package rounds

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/handsoff-e2e/handsoff/internal/ledger"
	"github.com/handsoff-e2e/handsoff/internal/ledger/history"
	"github.com/handsoff-e2e/handsoff/internal/record/recorder"
	"github.com/handsoff-e2e/handsoff/internal/run/fixture"
)

// Disturber gets each of the operator's requests before it is recorded. It may hold it up, act first, or give it a fault.
type Disturber func(ledger.Request) (recorder.Fault, error)

// disturbers are those that are in force.
type disturbers struct {
	mu   sync.Mutex
	list []*Disturber
	// heldUntil is when the last reply that the recorder holds back arrives.
	heldUntil atomic.Int64
}

func (d *disturbers) add(each Disturber) (remove func()) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.list = append(slices.Clone(d.list), &each)
	return func() {
		d.mu.Lock()
		defer d.mu.Unlock()
		d.list = slices.DeleteFunc(slices.Clone(d.list), func(other *Disturber) bool { return other == &each })
	}
}

// Disturb asks each Disturber that is in force, up to the first that has a fault.
func (e *Engine) Disturb(request ledger.Request) (fault recorder.Fault, err error) {
	d := &e.disturbers
	d.mu.Lock()
	list := d.list
	d.mu.Unlock()
	for _, each := range list {
		if fault, err = (*each)(request); err != nil || fault != (recorder.Fault{}) {
			break
		}
	}
	if fault.Delay > 0 {
		d.heldUntil.Store(int64(e.env.Journal.Now() + fault.Delay))
	}
	return fault, err
}

func (d *disturbers) lastHeldReply() time.Duration { return time.Duration(d.heldUntil.Load()) }

// Disturb puts a Disturber in force until Undisturb, or the scenario's end.
func (s *Stage) Disturb(each Disturber) { s.undo = append(s.undo, s.engine.disturbers.add(each)) }

// DisturbWrites is Disturb for the writes to one copy, its companions and its children, one at a time.
func (s *Stage) DisturbWrites(token string, disturb Disturber) {
	var turn sync.Mutex
	s.Disturb(func(request ledger.Request) (recorder.Fault, error) {
		isForCopy := func(h *history.History) bool {
			return slices.ContainsFunc(h.Foresee(request), func(w *history.Write) bool { return slices.Contains(w.Related, h.Copy(token)) })
		}
		if !request.Write || request.Object.IsEvent() || request.Object.IsLease() || !Read(s, isForCopy) {
			return recorder.Fault{}, nil
		}
		turn.Lock()
		defer turn.Unlock()
		return disturb(request)
	})
}

// Undisturb lifts the stage's Disturbers.
func (s *Stage) Undisturb() {
	for _, undo := range s.undo {
		undo()
	}
	s.undo = nil
}

// StepFirst is for a Disturber, which does not run on the stage's goroutine. It takes a step on the target of a request that is held.
func (s *Stage) StepFirst(target ledger.Ref, step func(context.Context, *fixture.Object) error) error {
	object, err := s.Factory.Find(target)
	if err == nil {
		err = step(s.Ctx, object)
	}
	if err != nil {
		s.Host.Fail(err)
	}
	return err
}
