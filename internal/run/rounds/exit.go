package rounds

import (
	"errors"

	"github.com/handsoff-e2e/handsoff/internal/judge/evidence"
	"github.com/handsoff-e2e/handsoff/internal/ledger"
	"github.com/handsoff-e2e/handsoff/internal/ledger/history"
)

// abandoned unwinds the steps of a Try, from the wait that they are in.
type abandoned struct{}

// Try takes steps whose inputs may bring the operator down. If it exits meanwhile, the steps are abandoned,
// the objects that they made are taken away, and it is started again. The rules judge the exit.
func (s *Stage) Try(steps func()) (survived bool) {
	s.tried = new(len(s.Objects))
	defer func() {
		if s.tried = nil; s.wasFatal {
			s.wasFatal, _ = false, recover()
		}
	}()
	steps()
	return true
}

// outliveExit does that for each stage that is in a Try. With none, an exit ends the run.
func (e *Engine) outliveExit() {
	suspects := e.stagesWhere(func(s *Stage) bool { return s.tried != nil })
	if len(suspects) == 0 || e.gaveUp || e.ctx.Err() != nil || !history.Read(e.env.Journal, HasExited) {
		return
	}
	e.recordProcess(ledger.ExitHandled)
	err := e.env.Restart(e.ctx, 0, func() (err error) {
		for _, s := range suspects {
			s.Undisturb()
			for _, object := range s.Objects[*s.tried:] {
				err = errors.Join(err, s.Factory.Purge(e.ctx, object))
			}
			s.wasFatal, s.next = true, wish{}
		}
		return err
	})
	if err != nil {
		e.env.Host.Fail(err)
	}
	e.settle(round{probeAll: true})
}

// HasExited reports whether the operator has ended of its own accord, and has not been started again.
func HasExited(h *history.History) bool { return evidence.Exited(h, h.Operator) != "" }

// ExcuseExit starts the operator anew, after a step on which it may rightly have exited.
func (s *Stage) ExcuseExit() {
	s.Must(s.StopUnderTest())
	s.engine.recordProcess(ledger.ExitExpected)
	s.Must(s.Restart(s.Ctx, 0, nil))
	s.yield(wish{probed: true})
}

func (e *Engine) recordProcess(event ledger.ProcessEvent) {
	e.env.Journal.Record(ledger.Entry{Process: &ledger.Process{Operator: e.env.Profile.Operator.Name, Event: event}})
}
