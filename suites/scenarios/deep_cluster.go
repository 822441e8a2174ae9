package scenarios

import (
	"time"

	"github.com/handsoff-e2e/handsoff/internal/judge/deep"
	"github.com/handsoff-e2e/handsoff/internal/judge/evidence"
	"github.com/handsoff-e2e/handsoff/internal/ledger"
	"github.com/handsoff-e2e/handsoff/internal/ledger/history"
	"github.com/handsoff-e2e/handsoff/internal/run/fixture"
	"github.com/handsoff-e2e/handsoff/internal/run/rounds"
)

// This file has the disturbances after which no end state is compared.

// An operator may compare a child with what it sent, and replace what it cannot change.
func overridingAdmission(s *rounds.Stage) {
	needsInjector(s)
	takeTurn(s)
	fault := deep.Fault{Input: deep.Create, Mishap: deep.Admitted}
	s.Try(s.Journal.Seq(), func() {
		control, wasChanged := admittedControl(s, fixture.Order{Role: ledger.VariedControl, Announce: func(control *fixture.Object) {
			record(s, ledger.Trial{Fault: fault.String(), Says: fault.Says(), Token: control.Token})
		}}, true)
		if !wasChanged {
			s.Remark(ledger.NotExercised, "no pod and no pod template of the control's passed the webhook")
			return
		}
		for range resyncPasses {
			reconcileUnchanged(s, control)
		}
	})
}

// renewEvery is as often as client-go renews.
const renewEvery = 2 * time.Second

// An operator may wait to be elected, and then never look at its Lease again. To exit is right.
func lostLease(s *rounds.Stage) {
	needsSeveralControls(s)
	if len(s.Factory.HeldLeases()) == 0 {
		s.Skip(s.Operator() + " holds no Lease")
	}
	takeTurn(s)
	control, fault := workingControl(s, fixture.Order{}), deep.Fault{Input: deep.Edit, Mishap: deep.LostLease}
	control.Excused = true
	lost := ledger.Trial{Fault: fault.String(), Says: fault.Says(), Token: control.Token}
	record(s, lost)

	// No rest can come while the operator stands by, so all this is one step.
	var duration time.Duration
	holdLeases := func(what string, limit func() time.Duration, until rounds.Condition) {
		for began := s.Journal.Now(); !rounds.Read(s, until) && s.Journal.Now() <= began+limit() && s.Ctx.Err() == nil; {
			var err error
			duration, err = s.Factory.TakeLeases(s.Ctx, time.Now().Add(s.Journal.Clock.Ahead()))
			s.Must(err)
			s.HoldRound(what, renewEvery, until)
		}
	}
	holdLeases("the operator to see that it has lost its Lease", func() time.Duration { return duration + s.Limits().Window }, rounds.HasExited)
	if began := s.Journal.Seq(); !rounds.Read(s, rounds.HasExited) {
		s.Edit(control)
		holdLeases("a write that must not come", func() time.Duration { return s.Limits().Window }, func(h *history.History) bool {
			for _, w := range evidence.Responses(h, h.Copy(control.Token), began) {
				lost.Differences = []ledger.Difference{{Object: w.Target.Ref, Op: ledger.Written}}
			}
			return lost.Differences != nil || rounds.HasExited(h)
		})
	}
	if lost.Differences != nil {
		record(s, lost)
	}
	s.ExcuseExit()
}
