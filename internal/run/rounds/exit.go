package rounds

import (
	"errors"
	"slices"

	"github.com/handsoff-e2e/handsoff/internal/base/stacktrace"
	"github.com/handsoff-e2e/handsoff/internal/judge/evidence"
	"github.com/handsoff-e2e/handsoff/internal/ledger"
	"github.com/handsoff-e2e/handsoff/internal/ledger/history"
)

// attempt is a Try that is under way.
type attempt struct {
	// since is the entry from which a crash is new to it, and objects is how many the stage had before.
	since, objects int
	wasFatal       bool
}

// abandoned unwinds the steps of a Try, from the wait that they are in.
type abandoned struct{}

// Try takes steps whose inputs may bring the operator down. If it exits meanwhile, the steps are abandoned, the objects that they made
// are taken away, and it is started again. The steps go on after a crash that it has also had before the entry since. The rules judge every exit.
func (s *Stage) Try(since int, steps func()) (survived bool) {
	s.attempt = &attempt{since: since, objects: len(s.Objects)}
	defer func() {
		if s.attempt.wasFatal {
			_ = recover() // It is abandoned.
		}
		s.attempt = nil
	}()
	steps()
	return true
}

// crashLoop is how many exits in one round show that a restart alone does not help.
const crashLoop = 3

// outliveExit starts an operator again that has crashed at work, as the kubelet would, and reports whether it did. Any other exit ends the run.
func (e *Engine) outliveExit(exitsInRound int) bool {
	if e.gaveUp || e.ctx.Err() != nil || !history.Read(e.env.Journal, HasExited) {
		return false
	}
	firstSeen, isCrash := firstCrashThere(history.Read(e.env.Journal, exits))
	suspects := e.stagesWhere(func(s *Stage) bool {
		return s.attempt != nil && !s.attempt.wasFatal && (!isCrash || firstSeen > s.attempt.since || exitsInRound >= crashLoop)
	})
	if len(suspects) == 0 && (!isCrash || e.phase <= starting || exitsInRound >= crashLoop) {
		return false
	}
	e.recordProcess(ledger.ExitHandled)
	err := e.env.Restart(e.ctx, 0, func() (err error) {
		for _, s := range suspects {
			s.Undisturb()
			for _, object := range s.Objects[s.attempt.objects:] {
				err = errors.Join(err, s.Factory.Purge(e.ctx, object))
			}
			s.attempt.wasFatal, s.next = true, wish{}
		}
		return err
	})
	if err != nil {
		e.env.Host.Fail(err)
	}
	return err == nil
}

type exit = history.Stamped[ledger.Process]

func exits(h *history.History) []exit {
	return slices.DeleteFunc(slices.Clone(h.Processes), func(p exit) bool { return p.Entry.Operator != h.Operator || p.Entry.Event != ledger.Exited })
}

// firstCrashThere finds the first exit at the same place in the code as the last. One that logged no stack is no crash.
func firstCrashThere(all []exit) (seq int, isCrash bool) {
	placeOf := func(each exit) string { return stacktrace.Parse(each.Entry.LogTail).Place() }
	place := placeOf(all[len(all)-1])
	first := slices.IndexFunc(all, func(each exit) bool { return placeOf(each) == place })
	return all[first].Seq, place != ""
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
